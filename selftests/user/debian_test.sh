#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's own programs, which have no frame pointers, against eu-stack.
# targets: host
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

COMPARISONS=8
CC1=$(gcc -print-prog-name=cc1)

cat >work.py <<'EOF'
import json, re, sys, zlib
for turn in range(int(sys.argv[1])):
    text = json.dumps([{"n": n, "s": str(n) * 3} for n in range(3000)])
    sorted(re.findall(r"\d+", text), key=lambda word: (len(word), word))
    json.loads(zlib.decompress(zlib.compress(text.encode())))
EOF
for i in {1..2000}; do
	echo "int f$i(int *p, int n) { int s = $i; while (n--) s += p[n] * s / $i; return s; }"
done >large.c
head -n 500 large.c >small.c
head -c 1500000 "$CC1" >data

# stacks_are_whole COMM COMMAND...
stacks_are_whole() {
	local all cut

	record --call-graph=dwarf,60k -F 999 -- "${@:2}" >/dev/null
	all=$(samples_like "^[0-9]+ $1 .*u\\|")
	cut=$(samples_like "^[0-9]+ $1 .*u\\|.*(CUT|MISSING)")
	echo "$cut of $all stacks are not whole"
	grep -E 'u\|.*(CUT|MISSING)' stacks | cut -c -500 | sed 5q || true
	((all >= 100 && cut * 100 <= all)) || return "$TOO_FEW"
}

is_stopped() {
	! grep -h '^State:' /proc/"$1"/task/*/status | grep -qv 'T (stopped)'
}

cpu_ticks() {
	awk '{ print $14 + $15 }' "/proc/$1/stat"
}

# has_run_since PID TICKS
has_run_since() {
	(($(cpu_ticks "$1") > $2 + 1))
}

# Both list "TID ADDRESS..." for each thread.
their_stacks() {
	eu-stack -q -n 0 -p "$1" | awk '
		/^TID/ { printf "%s%d", lines++ ? "\n" : "", $2 }
		/^#/ { sub(/^0x0*/, "", $2); printf " %s", $2 }
		END { print "" }' | sort
}

our_stacks() {
	"$HERE/snapshot" "$1" >kprofx.data
	"$HERE/stacks" kprofx.data | sed -E 's/^1 //; s/[^ ]*\|//g' | sort
}

# agrees_with_eu_stack COMMAND...: the command must not end by itself.
agrees_with_eu_stack() {
	local pid stop compared=0

	"$@" >/dev/null &
	pid=$!
	# shellcheck disable=SC2064
	trap "kill -KILL $pid" EXIT
	for ((stop = 0; compared < COMPARISONS && stop < 3 * COMPARISONS; stop++)); do
		wait_until has_run_since "$pid" "$(cpu_ticks "$pid")"
		kill -STOP "$pid"
		wait_until is_stopped "$pid"
		# eu-stack gives up in an epilogue or a stub now and then.
		if their_stacks "$pid" >theirs; then
			wait_until is_stopped "$pid"
			our_stacks "$pid" >ours
			diff theirs ours
			compared=$((compared + 1))
		fi
		kill -CONT "$pid"
	done
	equal "$COMPARISONS" "$compared"
}

# compare NAME COMMAND...
compare() {
	if ((EUID == 0)) || ! grep -qs '[1-9]' /proc/sys/kernel/yama/ptrace_scope; then
		ktap_check "$1: frames agree with eu-stack" agrees_with_eu_stack "${@:2}"
	else
		ktap_skip "$1: frames agree with eu-stack" "ptrace is restricted"
	fi
}

check "python3: 99% of stacks are whole" stacks_are_whole python3 /usr/bin/python3 work.py 40
check "xz: 99% of stacks are whole" stacks_are_whole xz xz -T1 -c data
check "xz with threads: 99% of stacks are whole" \
	stacks_are_whole xz xz -T3 --block-size=256k -c data
check "cc1: 99% of stacks are whole" stacks_are_whole cc1 "$CC1" -quiet -O1 small.c -o -
compare python3 /usr/bin/python3 work.py 1000000
compare xz xz -T1 -c /dev/urandom --force
compare "xz with threads" xz -T3 -c /dev/urandom --force
compare cc1 "$CC1" -quiet -O3 large.c -o -
ktap_done
