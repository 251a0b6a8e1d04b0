#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Call chains of every shape, by call-frame rules and by frame pointers (U1, U4, U6).
# targets: *
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

# Else the first call of each function would pass through the PLT's header, which has no target.
export LD_BIND_NOW=1

leaf_has_caller() {
	has_chain leaf "(leaf_inner )?leaf $MAIN"
	at_least 3 '^[0-9]+ leaf u\|chains\|leaf_inner\|'
}

vdso_is_named() {
	has_chain library "library $MAIN"
	at_least 3 ' library .*u\|\[vdso\]\|.* u\|libc.so.6\|[_a-z]*clock_gettime\|'
}

stubs_are_named() {
	has_chain stubs "stubs $MAIN"
	# A real CPU may never take an interrupt at a lone jump. An emulator does at any block.
	on_host || at_least 1 ' stubs u\|chains\|pthread_getconcurrency@plt\|'
	equal "$(samples_like ' stubs u\|chains\|[^|]*plt')" \
		"$(samples_like ' stubs u\|chains\|(pthread_getconcurrency|clock_gettime|prctl)@plt\|')"
}

record_shared -g -- "$HERE/chains"
check "a chain reaches the entry" has_chain plain "plain_inner plain $MAIN"
check "U6: a leaf has its caller" leaf_has_caller
check "prologues and epilogues" has_chain edges "((leaf_inner )?edges_inner )?edges $MAIN"
check "U1: through the vDSO" vdso_is_named
check "U1: through the PLT" stubs_are_named
check "U6: through a signal frame" \
	has_chain signal "on_signal (leaf_inner )?interrupted $MAIN"
check "U6: through a signal frame with siginfo" \
	has_chain siginfo "on_signal_info raising $MAIN"
check "U6: a handler on another stack is cut" has_chain altstack "on_signal CUT"
check "recursion keeps every frame" \
	has_chain shallow "$(printf 'recurse %.0s' {1..20})shallow $MAIN"
check "U6: a stack deeper than the copy is cut" has_chain deep "recurse (recurse )+CUT"
check "U3: a thread's chain reaches its entry" has_chain thread thread_main

record_shared -g -- "$HERE/mixed"
check "U4: .eh_frame and .debug_frame in one chain" \
	has_chain both "inner by_debug_frame middle by_eh_frame $MAIN"
check "code with no rule and no frame record is not passed over in silence" \
	has_chain nothing "inner by_nothing (CUT|MISSING (main )?_start|MISSING)"
if [[ $(uname -m) == s390x ]]; then
	check "code with no rule cuts the chain" has_chain record "inner by_record CUT"
	ktap_done
fi
check "code with no rule is passed by its frame record" \
	has_chain record "inner by_record (MISSING )?$MAIN"

# In the C library the frame pointer may be anything, so a chain from there may be short.
frame_pointers_give() {
	never_wrong "$1" "inner $2"
	at_least 20 " $1 u\\|looping\\|inner\\|[0-9a-f]+ u\\|looping\\|damaged\\|"
}

record_shared --call-graph=fp -- "$HERE/looping"
check "fp: a sound chain" frame_pointers_give sound "damaged outer main( MISSING)?( _start| CUT)"
check "fp: a looping chain is cut" frame_pointers_give loop "damaged (outer )+CUT"
check "fp: a frame that points at no code is dropped" has_chain stray "(MISSING )*(inner )?(damaged )?CUT"

record_shared -g -- "$HERE/looping"
check "a looping chain costs only its own stacks" has_chain sound "inner damaged outer $MAIN"
check "a looping chain invents no frames" never_wrong loop "inner damaged outer $MAIN"
check "a return address that is no code cuts the chain" has_chain stray "inner damaged CUT"
ktap_done
