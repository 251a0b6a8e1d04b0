#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Reading a perf.data of several megabytes.
# targets: host
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/report.sh"

command -v perf >/dev/null || ktap_skip_all "needs perf"

a_large_perf_file_shows_progress_on_a_terminal() {
	local wiped=$'%\e8\e7\e\\[K\e\\[80G\e8'

	# shellcheck disable=SC2016
	HOME=$SCRATCH perf record -q -o perf.data -e cpu-clock:u -c 1000000 --call-graph dwarf,32768 \
		--no-bpf-event -- bash -c 'until (($(stat -c %s perf.data) > 5000000)); do :; done'
	on_terminal 80 'kprofx-report --no-pager perf.data' >shown
	grep -Eq "reading perf's samples, [5-9][0-9]$wiped" shown
	kprofx-report perf.data >shown 2>&1
	fails grep -q $'\e' shown
}

check_all
