#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How the recorder treats its command, its output and signals, whichever sampler it uses.
# targets: host
# shellcheck source-path=SCRIPTDIR disable=SC2016
. "$(dirname "$0")/perf.sh"

RECORD=(kprofx-rec -q --sampler=perf -e cpu-clock)
FOR_EVER=(./work 1000000000)

status_of() {
	"$@" && echo 0 || echo $?
}

passes_on_the_status() {
	equal 7 "$(status_of "${RECORD[@]}" sh -c 'exit 7')"
	equal 137 "$(status_of "${RECORD[@]}" sh -c 'kill -KILL $$')"
	equal 0 "$(status_of "${RECORD[@]}" -d 200ms sleep 1000)"
}

keeps_the_earlier_capture() {
	mkdir kept
	echo earlier >kept/data
	refuses 1 'cannot run no-such-command.*PATH' "${RECORD[@]}" -o kept/data no-such-command
	equal "data earlier" "$(ls kept) $(<kept/data)"
	SUDO_UID=1234 SUDO_GID=56 "${RECORD[@]}" -o kept/data true
	equal "earlier 600 1234 56" "$(<kept/data.old) $(stat -c '%a %u %g' kept/data)"
}

refuses_what_is_no_file() {
	echo precious >victim
	ln -s victim link
	mkfifo fifo
	refuses 1 'symbolic link' "${RECORD[@]}" -o link touch ran
	refuses 1 'not a regular file' "${RECORD[@]}" -o fifo touch ran
	refuses 1 'cannot write absent/data.*-o' "${RECORD[@]}" -o absent/data touch ran
	"${RECORD[@]}" -o /dev/null true
	[[ $(<victim) == precious && ! -e ran && -c /dev/null ]]
}

writes_to_a_pipe() {
	"${RECORD[@]}" -o - sh -c 'echo chatter; ./work 40' 2>errors | cat >piped.data
	equal chatter "$(<errors)"
	work_is_named piped.data
}

has_samples() {
	holds "$1" functions 'any(.symbol == "first" and .self >= 20)' >/dev/null
}

# ended_by SIGNAL CUT_SHORT
ended_by() {
	local recorder

	"${RECORD[@]}" -o "$1.data" sh -c 'echo $$ >pid; exec "$@"' - "${FOR_EVER[@]}" &
	recorder=$!
	wait_until has_samples "$1.data"
	kill "-$1" "$recorder"
	wait "$recorder" 2>/dev/null || true
	if $2; then
		kill "$(<pid)"
	else
		fails kill -0 "$(<pid)" 2>/dev/null
	fi
	has_samples "$1.data"
	holds "$1.data" header ".[0].cut_short == $2"
}

stops_when_writing_fails() {
	refuses 1 'cannot write full.data' prlimit --fsize=20000 \
		"${RECORD[@]}" -F 4000 -o full.data "${FOR_EVER[@]}"
	has_samples full.data
	holds full.data header '.[0].cut_short'

	"${RECORD[@]}" -o - "${FOR_EVER[@]}" 2>errors | head -c 1 >/dev/null || true
	grep -q 'reader has gone' errors
}

follows_a_process_to_its_end() {
	local worker

	./work 40 stop &
	worker=$!
	wait_until grep -q '^State:.T' "/proc/$worker/status"
	"${RECORD[@]}" -o attached.data -p "$worker" &
	wait_until test -e attached.data
	kill -CONT "$worker"
	wait $!
	work_is_named attached.data
}

wrong_calls_are_explained() {
	refuses 2 "-F: '4,000' is not a number" kprofx-rec -F 4,000 true
	refuses 2 '-F and -c' kprofx-rec -F 99 -c 10000 true
	refuses 2 "--call-graph: 'lbr' is not a mode" kprofx-rec --call-graph lbr true
	refuses 2 "'-o' needs a value" kprofx-rec -o
	refuses 2 "'--frobnicate' is not known" kprofx-rec --frobnicate
	refuses 1 'no process 4194303' kprofx-rec -p 4194303
}

ktap_plan 11
ktap_check "the command's status is the recorder's" passes_on_the_status
ktap_check "an earlier capture is kept" keeps_the_earlier_capture
ktap_check "a link or FIFO is not written through" refuses_what_is_no_file
ktap_check "a pipe carries the capture alone" writes_to_a_pipe
for signal in INT TERM HUP; do
	ktap_check "SIG$signal ends recording and command" ended_by "$signal" false
done
ktap_check "a killed recorder leaves a named profile" ended_by KILL true
ktap_check "a full disk or a closed pipe ends recording" stops_when_writing_fails
ktap_check "-p ends with its process" follows_a_process_to_its_end
ktap_check "a wrong call gets one line" wrong_calls_are_explained
ktap_done
