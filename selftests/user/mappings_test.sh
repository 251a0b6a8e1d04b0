#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which file was where, and when (U1, U2, U3, U5, U7, T4).
# targets: host x86_64-6.1
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

# The twins with "plain" in their names have no build ID, so only their inodes tell them apart.
cp "$HERE"/{one,two,one-plain,two-plain,libone.so,libtwo.so,lives} .
CHILDREN=200
on_host || CHILDREN=20

# place LABEL: where the library's function was, as the program printed it.
place() {
	awk -v label="$1" '$1 == label { print $2 }' places
}

libraries_swap() {
	record -g -- ./lives swap ./libone.so ./libtwo.so >places
	equal "$(place first)" "$(place second)"
	fails equal "$(place first)" "$(place moved)"
	has_chain first "one twin_run run_library swap $MAIN"
	has_chain second "two twin_run run_library swap $MAIN"
	has_chain moved "one twin_run run_library swap $MAIN"
}

# Without -p, the copy would be too new to be proof for the first samples.
deleted() {
	cp -p "one$1" doomed
	record_lingering "./doomed deleted 60 unlink linger" -g
	has_chain deleted "one twin_run $MAIN"
}

replaced_while_running() {
	cp -p "one$1" victim
	cp "two$1" usurper
	record_lingering "./victim replaced 60 rename usurper linger" -g
	has_chain replaced "one twin_run $MAIN"
}

# cp keeps the inode. The first run is over, and its file gone, before the recorder looks.
overwritten() {
	cp "one$1" program
	record_stopped "./program old 60 && cp -p two$1 program && ./program new 80"
	has_chain old '[?]'
	judge new two 25 "$2"
}

# The recorder has the file open, but has not yet been asked for the function that runs second.
copied_again() {
	cp "$HERE/chains" program
	record -- sh -c "./program plain stubs library leaf edges shallow && cp '$HERE/chains' program &&
		./program thread"
	has_chain thread thread_main
}

stripped() {
	eu-strip -f split.debug -o split one
	record -g -- ./split stripped 60
	has_chain stripped "one twin_run $MAIN"
}

from_memory() {
	record_lingering "./lives memfd ./one memfd 60 linger" -g
	has_chain memfd "one twin_run $MAIN"
}

# Outside the namespace, the same path holds the other twin.
contained() {
	mkdir -p inside
	cp "two$1" inside/program
	record_contained "mount -t tmpfs none inside && cp one$1 inside/program &&
		exec inside/program contained 80 linger"
	judge contained one 25 "$2"
}

short_children() {
	record -g -- ./lives brood "$CHILDREN" ./one
	has_chain forked "forked brood $MAIN" $((CHILDREN * 4))
	has_chain execed "one twin_run $MAIN" $((CHILDREN * 4))
}

pid_reused() {
	unshare --pid --fork --mount-proc "${RECORDER[@]}" -- ./lives reuse ./one ./two
	list_stacks
	has_chain first one
	has_chain second two
}

exec_by_thread() {
	record -g -- ./lives thread-exec ./two successor 60
	has_chain successor "two twin_run $MAIN"
}

older_process() {
	./one-plain older 10000000 &
	# shellcheck disable=SC2064
	trap "kill $!" EXIT
	wait_until grep -qx older "/proc/$!/comm"
	record -g -p $! -- ./two beside 200
	has_chain older "one twin_run $MAIN"
}

# "two" never calls execve, so under its name that call's user side is the old image's.
inside_exec() {
	local in_exec='^[0-9]+ two .*k\|vmlinux\|(bprm_execve|do_execveat_common|load_elf_binary)'

	record -- ./lives execs $((CHILDREN * 3)) ./two
	at_least 10 "$in_exec"
	equal 0 "$(samples_like "$in_exec.* u\\|")"
	at_least 10 '^[0-9]+ two k.* u\|ld-'
}

events_lost() {
	record -- ./lives gap ./libone.so ./libtwo.so kprofx.data >places
	equal "$(place before)" "$(place lost)"
	judge before one 25 0
	has_chain after two
	# The thread's name was lost with the mapping.
	at_least 25 '^[0-9]+ [?] u\|[?]\|[?]\|'
	equal "$(samples_like ' u\|libone.so\|one\|')" "$(samples_like ' (before|between|lives) .*u\|libone.so\|one\|')"
}

check "U1: dlclose and dlopen at one address, and at another" libraries_swap
check "U2: replaced while it runs, by inode" replaced_while_running -plain
check "U2: overwritten, by build ID" overwritten '' 99
check "U2: run from a memfd" from_memory
as_root "U2: in other namespaces, by build ID" contained '' 99
check "U3: short children, with and without exec" short_children
as_root "U3: a PID is reused" pid_reused
check "U3: a process older than the recording" older_process
check "U5: a stripped program with a debug file" stripped
as_root "U7: no frame of the old image inside execve" inside_exec
check "T4: unknown after lost events, until mappings are read again" events_lost
on_host || ktap_done

check "U2: deleted, by build ID" deleted ''
check "U2: deleted, by inode" deleted -plain
check "U2: replaced while it runs, by build ID" replaced_while_running ''
check "U2: overwritten by the same build" copied_again
# By inode, a file proves nothing for samples within a timer tick of its last change.
check "U2: overwritten, by inode" overwritten -plain 80
as_root "U2: in other namespaces, by inode" contained -plain 80
check "U3: a thread calls exec" exec_by_thread
ktap_done
