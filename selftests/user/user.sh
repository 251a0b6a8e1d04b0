# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of user space share. Source it first.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/kernel.sh
. "$SELFTESTS/lib/kernel.sh"

# Emulation is slow, so guests leave out the variations that do not depend on the sampler.
on_host() {
	[[ ${KPROFX_TARGET:-host} == host ]]
}

if on_host; then
	RECORDER=(kprofx-rec -q --sampler=perf -e cpu-clock -F 3001)
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) ||
		ktap_skip_all "perf_event_paranoid forbids sampling"
	if ! refusal=$("${RECORDER[@]}" -- true 2>&1); then
		[[ $refusal != *perf_event* ]] || ktap_skip_all "$refusal"
		ktap_bail "$refusal"
	fi
else
	RECORDER=(kprofx-rec -q --sampler=module -e cpu-clock)
	require_kprofx
	throttling_prevent
fi

# Rings that hold a whole spin's stack copies, however late the recorder runs.
((EUID)) || RECORDER+=(-m 16M)

# The scope of the whole-chain checks ends with the C library's start-up code.
# shellcheck disable=SC2034
MAIN='main _start'

# The status of a check that found nothing wrong, but needs more samples. judge.awk has it too.
TOO_FEW=75
MOST_ROUNDS=10
shared_recording=()

# Adds the capture's stacks to the file "stacks", for the checks below.
list_stacks() {
	"$HERE/stacks" kprofx.data >>stacks
}

# record ARGUMENT...
record() {
	rm -f kprofx.data
	"${RECORDER[@]}" "$@" && list_stacks
}

# record_shared ARGUMENT...: one recording for all the checks that follow.
record_shared() {
	shared_recording=("$@")
	rm -f stacks
	record "$@" || ktap_bail "cannot record"
}

# until_enough COMMAND...: load decides how many samples a recording has, so they are added up
# over as many as it takes. None is ever set aside, and any other failure is final.
until_enough() {
	local round status

	((${#shared_recording[@]})) || rm -f stacks
	for ((round = 1; ; round++)); do
		set +e
		(
			set -e
			"$@"
		)
		status=$?
		set -e
		((status == TOO_FEW && round < MOST_ROUNDS)) || return "$status"
		((${#shared_recording[@]} == 0)) || record "${shared_recording[@]}"
	done
}

# check NAME COMMAND...
check() {
	ktap_check "$1" until_enough "${@:2}"
}

# record_stopped SCRIPT [OPTION...]: the recorder sees nothing of SCRIPT until that has ended.
record_stopped() {
	record "${@:2}" -- sh -c "kill -STOP \$PPID; $1; status=\$?; kill -CONT \$PPID; exit \$status"
}

# record_lingering COMMAND [OPTION...]: COMMAND closes its output, and outlives the recording.
record_lingering() {
	local hold status=0

	rm -f input output
	mkfifo input output
	exec {hold}<>input
	record "${@:2}" -- sh -c "exec 2>errors; $1 <input >output & cat output" {hold}>&- ||
		status=$?
	exec {hold}>&-
	cat errors
	return "$status"
}

# record_contained SCRIPT [OPTION...]: lingers as process 1 of new PID and mount namespaces.
record_contained() {
	echo "$1" >script
	record_lingering "unshare --mount --pid sh -c 'sh script <&3 & exit' 3<input" "${@:2}"
}

# judge LABEL CHAIN LEAST SHARE
judge() {
	awk -f "$HERE/judge.awk" -v label="$1" -v chain="$2" -v least="$3" -v share="$4" stacks
}

# has_chain LABEL CHAIN [LEAST]
has_chain() {
	judge "$1" "$2" "${3:-25}" 99
}

# never_wrong LABEL CHAIN
never_wrong() {
	judge "$1" "$2" 25 0
}

# samples_like REGEX: how many samples have a line in "stacks" that matches.
samples_like() {
	PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { sum += $1 } END { print sum + 0 }' stacks
}

# at_least COUNT REGEX
at_least() {
	local found

	found=$(samples_like "$2")
	((found >= $1)) && return
	echo "$found samples match $2, not $1"
	sort -rn stacks | sed -n 1,8p | cut -c -600
	return "$TOO_FEW"
}

# as_root NAME COMMAND...: a check that needs privilege, and namespaces.
as_root() {
	if unshare --mount --pid --fork true 2>/dev/null; then
		check "$@"
	else
		ktap_skip "$1" "needs root"
	fi
}
