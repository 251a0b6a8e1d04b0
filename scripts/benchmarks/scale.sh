# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # measure() sets them
# A synthetic source of 256 CPUs at 1 kHz, for 5 seconds and for ten times as long.

make -s build/bin/synthetic >/dev/null
one_core=(taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')")

printf '%-50s %11s %11s\n' "256 CPUs at 1 kHz, 12 frames deep" "for 5 s" "for 50 s"
figures=()
for length in 5 50; do
	capture=$WORK/synthetic-$length.kprofx
	# shellcheck disable=SC2016 # the inner shell expands them
	measure 1 "${one_core[@]}" sh -c 'exec synthetic 256 "$0" >"$1"' $length "$capture"
	figures+=("$seconds" "$megabytes")
	measure 3 kprofx-report -i "$capture" --functions --tree
	figures+=("$seconds" "$megabytes")
done
titles=("making and recording them on one core:s" "  memory:MB" "report with call graph:s" "  memory:MB")
for i in "${!titles[@]}"; do
	printf '  %-48s %8.3g %-2s %8.3g %s\n' "${titles[i]%:*}" "${figures[i]}" "${titles[i]#*:}" \
		"${figures[i + 4]}" "${titles[i]#*:}"
done
