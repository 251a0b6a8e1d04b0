# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # measure() sets them
# Every view and export, on inputs of four kinds.

INPUTS=(small kernel c++ processes)
inputs=$WORK/inputs

if [[ ! -e $inputs/processes ]]; then
	mkdir -p "$inputs"
	scripts/vm run x86_64-6.1 --dir "$inputs" -- bash -ec '
		kprofx-rec -q -o small -- modprobe raid6_pq
		mkdir /mnt && truncate -s 400M /tmp/disk
		mkfs.xfs -q /tmp/disk && mount -o loop /tmp/disk /mnt
		kprofx-rec -q -o kernel -a -F 8000 -- sh -c "cp -a /usr/bin /usr/share /mnt; sync; rm -r /mnt/*"
		umount /mnt' >/dev/null
	kprofx-rec -q --sampler=perf -o "$inputs/c++" -g -F 10000 -- \
		g++ -O2 -x c++ -S -o /dev/null - <<<'#include <regex>
		bool matches(const char *a, const char *b) { return std::regex_match(a, std::regex(b)); }'
	kprofx-rec -q --sampler=perf -o "$inputs/processes" -F 20000 -- \
		bash -c 'for ((i = 0; i < 10000; i++)); do /bin/true; done'
fi

declare -A hottest=() objects=([small]=raid6_pq [kernel]=xfs [c++]=cc1plus [processes]=bash)
counts=()
for input in "${INPUTS[@]}"; do
	hottest[$input]=$(kprofx-report -i "$inputs/$input" --object "${objects[$input]}" --format=json \
		2>/dev/null | jq -rs 'map(select(.symbol))[0] | "\(.object):\(.symbol)"')
	counts+=("$(samples_in "$inputs/$input")")
done

printf '%-24s' milliseconds && printf ' %10s' "${INPUTS[@]}" && echo
printf '  %-22s' samples && printf ' %10s' "${counts[@]}" && echo
while read -r view; do
	printf '  %-22s' "$view"
	for input in "${INPUTS[@]}"; do
		words=()
		for word in $view; do
			case $word in
			SYM) words+=("${hottest[$input]}") ;;
			FILE) words+=("$WORK/export") ;;
			BASE) words+=("$inputs/$input") ;;
			ADDR) words+=(0xffffffffc0300000) ;;
			*) words+=("$word") ;;
			esac
		done
		measure 3 kprofx-report -i "$inputs/$input" "${words[@]}"
		printf ' %10.0f' "$(calc "$seconds * 1000")"
	done
	echo
done <<'END'
--functions
-s comm,symbol
--modules
--loads
--header
--callers SYM
--tree
--details
--lines
--annotate SYM
--blocks SYM
--samples
--resolve ADDR
--diff BASE
--diff BASE -s line
--diff BASE -s block
--folded
--svg FILE
--html FILE
--pprof FILE
END

record_together large 14.4 20000 fp
kprofx-report -i "$WORK/large.kprofx" --html "$WORK/page.html" 2>/dev/null
(
	# shellcheck source=selftests/views/browser.sh
	. selftests/views/browser.sh
	cd "$WORK" || exit
	rm -rf browser.*
	browser_start
	browser_open page.html
	echo "The page of $(samples_in large.kprofx) samples is drawn after $(browser_eval \
		'new Promise(resolve => new PerformanceObserver(marks =>
			resolve(Math.round(marks.getEntries()[0].startTime))
		).observe({type: "mark", buffered: true}))') ms."
	browser_stop
)
