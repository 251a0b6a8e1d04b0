#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The perf sampler's losses, clock, privileges and CPUs.
# targets: host x86_64-6.1 x86_64-new
# shellcheck source-path=SCRIPTDIR disable=SC2016
. "$(dirname "$0")/perf.sh"

RECORD=(kprofx-rec -q --sampler=perf -e cpu-clock)
PARANOID=/proc/sys/kernel/perf_event_paranoid
CPU=/sys/devices/system/cpu/cpu1/online

set_to() {
	echo "$2" >"$1"
}

kernel_chains() {
	"${RECORD[@]}" -o kernel.data -e task-clock:u -- ./work 150
	work_is_named kernel.data
	holds kernel.data samples 'map(select(.object == "vmlinux")) | length >= 50 and
		all(.event == "cpu-clock") and (map(.symbol | values) | length) >= 50 and
		(map(select(.stack[-1].object // "" | startswith("libc"))) | length) >= 50'
	holds kernel.data header '.[0].events | all(.samples >= 100 and .enabled_ns == .running_ns)'
}

# user_chains RECORDER...: a starved recorder loses stack copies, so the work grows until it has some.
user_chains() {
	local ticks

	for ticks in 100 400 1600 6400; do
		rm -f chains.data
		"$@" -o chains.data -- ./work "$ticks"
		holds chains.data functions 'any(.symbol == "first" and .self >= 60)' && break
	done
	has_chains chains.data '["outer", "main"]'
}

# The command stops the recorder, its parent, for as long as it works.
losses_add_up() {
	"${RECORD[@]}" -o tiny.data -c 1000000 -m 4K --call-graph=none -- \
		sh -c 'kill -STOP $PPID; ./work 300; kill -CONT $PPID'
	holds tiny.data header '.[0] | (.events[0].count / 1000000) as $periods |
		.lost > 0 and .samples + .lost <= $periods + 1 and
		.samples + .lost >= 800'
}

# A process that is older than the recording is known only from /proc, by the recorder's clock.
older_process() {
	"$@" bash -c './work 100 stop &
		until grep -q "^State:.T" /proc/$!/status; do sleep 0.05; done
		"$@" -p $! -- sh -c "kill -CONT $!; tail -s 0.1 --pid=$! -f /dev/null"' \
		- "${RECORD[@]}" -o older.data
	work_is_named older.data
}

# In the /proc that it sees, the process's number is another's, or nobody's.
foreign_proc() {
	unshare --pid --fork "${RECORD[@]}" -o foreign.data -- ./work 100
	work_is_named foreign.data
	holds foreign.data samples 'all(.pid < 10)'
}

as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups ./kprofx-rec "${RECORD[@]:2}" "$@"
}

ordinary_user() {
	cp "$(command -v kprofx-rec)" .
	chmod 777 .
	user_chains as_nobody -g 2>told
	grep "only user space" told
	refuses 1 "sudo.*perf_event_paranoid" as_nobody -o refused.data -e task-clock:k -- true
}

hidden_addresses() {
	set_to "$PARANOID" 1
	as_nobody -o hidden.data -- sh -c 'exec ./work 100'
	set_to /proc/sys/kernel/kptr_restrict 2
	"${RECORD[@]}" -o hidden-root.data -- ./work 100
	set_to /proc/sys/kernel/kptr_restrict 0
	work_is_named hidden.data
	warns hidden-root.data "hides its addresses"
	holds hidden-root.data samples 'all(.object != "vmlinux" or .symbol == null)'
}

works_on_second_cpu() {
	taskset -c 1 ./work 100
	holds "$1" samples 'map(select(.cpu == 1 and .symbol == "second")) | length >= 20'
}

# hotplug FILE [OPTION]: the CPU comes online during the recording, which is read as it grows.
hotplug() {
	export -f wait_until works_on_second_cpu holds
	"${RECORD[@]}" -o "$@" -- \
		bash -c "echo 0 >$CPU; echo 1 >$CPU; wait_until works_on_second_cpu $1"
}

ktap_check "kernel chains end at the user address; two events" kernel_chains
ktap_check "DWARF chains" user_chains "${RECORD[@]}" --call-graph=dwarf
if [[ $HOSTTYPE != s390x ]]; then
	ktap_check "frame-pointer chains" user_chains "${RECORD[@]}" --call-graph=fp
fi
ktap_check "written + lost = produced" losses_add_up
ktap_check "T2 in a time namespace" older_process unshare --time --fork --monotonic=100000
ktap_check "T2 in a PID namespace with another's /proc" foreign_proc
if in_guest; then
	sysctl_set kernel/perf_event_paranoid 2
fi
if [[ $(<$PARANOID) == 2 ]]; then
	ktap_check "an ordinary user gets user space, and is told" ordinary_user
else
	ktap_skip "an ordinary user gets user space, and is told" "perf_event_paranoid is not 2"
fi
if in_guest; then
	ktap_check "S5 hidden addresses are a stated refusal" hidden_addresses
fi
if in_guest && [[ -e $CPU ]]; then
	ktap_defer set_to "$CPU" 1
	ktap_check "all CPUs, with one that leaves and returns" hotplug all.data -a
	set_to "$CPU" 0
	ktap_check "a command, on a CPU that comes online" hotplug command.data
fi
ktap_done
