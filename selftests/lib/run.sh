#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs an installed tree of selftests and prints KTAP.
set -u

usage() {
	cat <<-EOF
		usage: run.sh [--list] [--target TARGET] [--where host|guest|cross] [PATTERN...]

		A PATTERN is a collection, a test or both: e2e, layout, e2e:layout_test.sh, 'e2e:l*'.
		With --target, only the tests for TARGET run, and skips not listed for it fail.
	EOF
}

# setting COLLECTION KEY
setting() {
	local key value

	while IFS='=' read -r key value; do
		[[ $key != "$2" ]] || echo "$value"
	done <"$root/$1/settings"
}

# shellcheck disable=SC2053 # the right-hand sides are patterns
is_named() {
	local id=$1 pattern name

	for pattern in "${patterns[@]}"; do
		for name in "$id" "${id%_test*}"; do
			[[ $name == $pattern || ${name#*:} == $pattern || ${id%:*} == $pattern ]] && return
		done
	done
	((${#patterns[@]} == 0))
}

# is_for_target PATTERN...
# shellcheck disable=SC2053
is_for_target() {
	local pattern

	for pattern; do
		[[ $target == $pattern ]] && return
	done
	[[ -z $target ]]
}

# is_listed_skip COLLECTION TEST CASE
# shellcheck disable=SC2053
is_listed_skip() {
	local skip_target skip_test skip_case

	[[ $target ]] || return 0
	[[ -e $root/$1/skips ]] || return 1
	while read -r skip_target skip_test skip_case; do
		[[ $skip_target != unprivileged ]] || ((EUID == 0)) || skip_target=host
		[[ $target == $skip_target && $2 == $skip_test && $3 == $skip_case ]] && return
	done <"$root/$1/skips"
	return 1
}

problem() {
	echo "# run.sh: $1"
	test_failed=$((test_failed + 1))
}

# count_skip COLLECTION TEST CASE
count_skip() {
	if is_listed_skip "$@"; then
		test_skipped=$((test_skipped + 1))
	else
		problem "$1/skips does not list the skip of \"$3\" on $target"
	fi
}

# judge COLLECTION TEST STATUS: counts the results in $log.
judge() {
	local status=$3 line planned='' results=0

	test_passed=0 test_failed=0 test_skipped=0
	while IFS= read -r line; do
		if [[ $line =~ ^1\.\.([0-9]+) ]]; then
			planned=${BASH_REMATCH[1]}
			continue
		elif [[ $line == "not ok "* ]]; then
			test_failed=$((test_failed + 1))
		elif [[ $line =~ ^ok\ [0-9]+\ (-\ )?(.*)\ \#\ SKIP ]]; then
			count_skip "$1" "$2" "${BASH_REMATCH[2]}"
		elif [[ $line == "ok "* ]]; then
			test_passed=$((test_passed + 1))
		else
			continue
		fi
		results=$((results + 1))
	done <"$log"

	if ((status == 4 && results == 0)); then
		count_skip "$1" "$2" all
	elif ((status == 124 || status == 137)); then
		problem "timed out or was killed after $results results"
	elif ((results == 0)) || [[ $planned != "$results" ]]; then
		problem "$results results for a plan of ${planned:-none}, exit status $status"
	elif ((status != 0 && status != 4 && test_failed == 0)); then
		problem "exit status $status"
	fi
}

# run_test NUMBER COLLECTION TEST
run_test() {
	local title="selftests: $2: $3" start=$SECONDS limit

	echo "# $title"
	# A kernel splat then follows the name of its test.
	[[ $target == host || ! -w /dev/kmsg ]] || echo "kselftest: running $2:$3" >/dev/kmsg
	limit=$(setting "$2" timeout)
	(cd "$root/$2" && exec timeout --kill-after=10 "${limit:-45}" "./$3") </dev/null 2>&1 |
		tee "$log" | sed -u 's/^/# /'
	judge "$2" "$3" "${PIPESTATUS[0]}"
	echo "# run.sh: $((SECONDS - start)) s"

	if ((test_failed)); then
		echo "not ok $1 $title"
	elif ((test_passed)); then
		echo "ok $1 $title"
	else
		echo "ok $1 $title # SKIP"
	fi
	passed=$((passed + test_passed))
	failed=$((failed + test_failed))
	skipped=$((skipped + test_skipped))
}

root=$(cd "$(dirname "$0")" && pwd)
target='' where='' list='' patterns=() tests=()
while (($#)); do
	case $1 in
	--target) target=${2:?run.sh: --target needs a name} && shift ;;
	--where) where=${2:?run.sh: --where needs a place} && shift ;;
	--list) list=1 ;;
	-h | --help) usage && exit ;;
	-*) usage >&2 && exit 2 ;;
	*) patterns+=("$1") ;;
	esac
	shift
done

while read -ra entry; do
	is_named "${entry[0]}" && is_for_target "${entry[@]:1}" &&
		[[ -z $where || $(setting "${entry[0]%:*}" where) == *"$where"* ]] &&
		tests+=("${entry[0]}")
done <"$root/targets.txt"
if ((${#tests[@]} == 0)); then
	echo "run.sh: no test matches; --list shows them" >&2
	exit 2
fi
if [[ $list ]]; then
	printf '%s\n' "${tests[@]}"
	exit
fi

export PATH=$root/bin:$PATH KPROFX_TARGET=$target
unset DEBUGINFOD_URLS
log=$(mktemp)
trap 'rm -f "$log"' EXIT
passed=0 failed=0 skipped=0

echo "KTAP version 1"
echo "1..${#tests[@]}"
for i in "${!tests[@]}"; do
	run_test $((i + 1)) "${tests[i]%:*}" "${tests[i]#*:}"
done
echo "# $passed passed, $failed failed, $skipped skipped"
((failed == 0))
