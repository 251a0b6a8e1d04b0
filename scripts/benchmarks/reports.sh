# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # measure() sets them
# Reports and sizes with frame-pointer chains, recorded at 20 kHz.

record_together large 14.4 20000 fp
record_together lines 1 2000 fp
large=$WORK/large

heading "$(samples_in "$large.perf") samples of perf's, $(samples_in "$large.kprofx") of kprofx's"

measure 3 perf report -i "$large.perf" --stdio --no-children -g none -s dso,sym
perf_seconds=$seconds perf_megabytes=$megabytes
measure 5 kprofx-report -i "$large.kprofx"
row "flat report" s "$perf_seconds" "$seconds" 10
row "  memory" MB "$perf_megabytes" "$megabytes" 2
measure 3 kprofx-report -i "$large.perf"
row "flat report of the perf.data" s "$perf_seconds" "$seconds" 4
row "  memory" MB "$perf_megabytes" "$megabytes" 2

measure 1 perf report -i "$large.perf" --stdio --children -s dso,sym
perf_seconds=$seconds perf_megabytes=$megabytes
measure 5 kprofx-report -i "$large.kprofx" --functions --tree
row "inclusive report with call graph" s "$perf_seconds" "$seconds" 30
row "  memory" MB "$perf_megabytes" "$megabytes" 10

measure 1 perf script -i "$large.perf"
perf_seconds=$seconds
measure 3 kprofx-report -i "$large.kprofx" --samples
row "every sample as text" s "$perf_seconds" "$seconds" 5

measure 1 perf report -i "$WORK/lines.perf" --stdio --no-children -g none -s srcline
perf_seconds=$seconds
measure 3 kprofx-report -i "$WORK/lines.kprofx" --lines
row "by source line, $(samples_in "$WORK/lines.perf") samples" s "$perf_seconds" "$seconds" 50

row "bytes a sample, against perf record -z" B "$(bytes_a_sample "$large.perf-z")" \
	"$(bytes_a_sample "$large.kprofx")" 2
