# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# KTAP for shell tests:
#
#   . "$(dirname "$0")/../lib/ktap.sh"
#   ktap_plan 2
#   ktap_check "the header is printed" kprofx-report --header
#   ktap_equal "one load" 1 "$(count_loads)"
#   ktap_done
#
# The test starts in an empty directory, $SCRATCH, that goes away with it. $HERE is its
# collection's directory, and the tools are on PATH.

set -u -o pipefail

HERE=$(cd "$(dirname "$0")" && pwd)
SELFTESTS=${HERE%/*}
PATH=$SELFTESTS/bin:$PATH
SCRATCH=$(mktemp -d)
# No test may fetch debug files from the network.
unset DEBUGINFOD_URLS

ktap_count=0
ktap_failed=0
ktap_planned=
ktap_deferred=()

# ktap_defer COMMAND...: runs COMMAND when the test ends, the last one deferred first.
ktap_defer() {
	ktap_deferred=("${*@Q}" "${ktap_deferred[@]}")
}

ktap_clean_up() {
	local command

	for command in "${ktap_deferred[@]}"; do
		eval "$command" &>/dev/null
	done
	cd / && rm -rf "$SCRATCH" "$SCRATCH.log"
}

ktap_plan() {
	ktap_planned=$1
	echo "1..$1"
}

# ktap_note [TEXT...]: a diagnostic line, or one for each line of standard input.
# shellcheck disable=SC2120
ktap_note() {
	local line

	if (($#)); then
		echo "# $*"
		return
	fi
	while IFS= read -r line || [[ $line ]]; do
		echo "# $line"
	done
}

ktap_pass() {
	echo "ok $((++ktap_count)) $1"
}

# ktap_fail NAME [DIAGNOSTIC]
ktap_fail() {
	(($# < 2)) || ktap_note <<<"$2"
	echo "not ok $((++ktap_count)) $1"
	ktap_failed=1
}

# ktap_skip NAME REASON
ktap_skip() {
	echo "ok $((++ktap_count)) $1 # SKIP $2"
}

# ktap_skip_all REASON: ends the test before its plan.
ktap_skip_all() {
	echo "1..0 # SKIP $1"
	exit 4
}

# ktap_bail REASON: ends a test whose set-up failed.
ktap_bail() {
	echo "Bail out! $1"
	exit 1
}

# ktap_check NAME COMMAND...: passes if COMMAND succeeds, and else shows its output.
# COMMAND runs in a subshell under "set -e", so a function fails at its first failing command.
# The shell exempts "! command" and all but the last of "a && b" from that: see `fails`.
ktap_check() {
	local name=$1 status

	shift
	(
		set -eE
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
		"$@"
	) &>"$SCRATCH.log"
	status=$?
	if ((status)); then
		ktap_note <"$SCRATCH.log"
		ktap_fail "$name"
	else
		ktap_pass "$name"
	fi
}

# ktap_equal NAME EXPECTED ACTUAL
ktap_equal() {
	ktap_check "$1" equal "$2" "$3"
}

# Ends the test. One that could not know its plan in advance gets it here.
ktap_done() {
	[[ $ktap_planned ]] || ktap_plan "$ktap_count"
	exit $((ktap_failed || ktap_count != ktap_planned))
}

# equal EXPECTED ACTUAL
equal() {
	[[ $1 == "$2" ]] && return
	printf 'expected: %s\n     got: %s\n' "$1" "$2" >&2
	return 1
}

# fails COMMAND...: the negation that "set -e" does not ignore.
fails() {
	"$@" || return 0
	echo "should have failed: $*" >&2
	return 1
}

# refuses STATUS PATTERN COMMAND...: COMMAND exits with STATUS and prints exactly one line on
# standard error, which matches the extended regular expression PATTERN.
refuses() {
	local expected=$1 pattern=$2 status=0 message

	shift 2
	message=$("$@" 2>&1 >/dev/null) || status=$?
	[[ $status == "$expected" && $message != *$'\n'* && $message =~ $pattern ]] && return
	printf 'expected status %s and one line like /%s/\ngot status %s and: %s\n' \
		"$expected" "$pattern" "$status" "$message" >&2
	return 1
}

# wait_until COMMAND...: polls until COMMAND succeeds; fails after $WAIT_SECONDS (120).
wait_until() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-120}))

	until "$@"; do
		if ((SECONDS > deadline)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.05
	done
}

trap ktap_clean_up EXIT
trap 'exit 1' INT TERM
cd "$SCRATCH" || exit 1
echo "KTAP version 1"
