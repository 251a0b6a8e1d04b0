#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Files as linkers, strippers and accidents leave them (U1, U4, U5).
# targets: host
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

NO_EH_FRAME=(-fno-asynchronous-unwind-tables -fno-unwind-tables)

# compile OBJECT FLAG...
compile() {
	gcc -D_GNU_SOURCE -DNAME=one -O2 -fPIC -fno-semantic-interposition -c "${@:2}" \
		-o "$1" "$HERE/sources/twin.c"
}

# runs_whole LABEL [OPTION...]
runs_whole() {
	record -g "${@:2}" -- ./program "$1" 30
	has_chain "$1" "one twin_run $MAIN"
}

# linked_by LINKER
linked_by() {
	local kind

	for kind in -pie -no-pie; do
		gcc -fuse-ld="$1" "$kind" -o program twin.o
		runs_whole "${kind#-}"
	done
	gcc -fuse-ld="$1" -shared -o libone.so twin.o
	record -g -- "$HERE/lives" swap ./libone.so "$HERE/libtwo.so" >/dev/null
	has_chain first "one twin_run run_library swap $MAIN"
}

linked_statically() {
	gcc -static -o program twin.o
	record -g -- ./program whole 30
	has_chain whole "([_a-z]+ )*one twin_run main (__libc_start_[_a-z]+ )+_start"
}

# with_debug_frame FLAG...
with_debug_frame() {
	compile debug.o "${NO_EH_FRAME[@]}" "$@"
	gcc -Wl,--build-id "$@" -o program debug.o
	runs_whole whole
}

# Leaves "program" without symbols and rules, which go to "program.debug".
split_program() {
	rm -rf program.debug debug
	compile debug.o "${NO_EH_FRAME[@]}" -g
	gcc -Wl,--build-id -o program debug.o
	objcopy --only-keep-debug --compress-debug-sections program program.debug
	strip program
}

by_build_id() {
	local id

	split_program
	id=$(readelf -n program | sed -n 's/.*Build ID: //p')
	mkdir -p "debug/.build-id/${id:0:2}"
	mv program.debug "debug/.build-id/${id:0:2}/${id:2}.debug"
	runs_whole whole --debug-dir debug
}

by_debuglink() {
	split_program
	objcopy --add-gnu-debuglink=program.debug program
	runs_whole whole
}

by_debugdata() {
	gcc -o program twin.o
	objcopy --only-keep-debug program mini
	xz -f mini
	strip program
	objcopy --add-section .gnu_debugdata=mini.xz program
	runs_whole whole
}

other_debug_file() {
	split_program
	objcopy --only-keep-debug "$HERE/two" program.debug
	objcopy --add-gnu-debuglink=program.debug program
	record -- ./program stripped 30
	has_chain stripped '[?]'
}

# demangled SYMBOL NAME
demangled() {
	objcopy --redefine-sym "one=$1" twin.o mangled.o
	gcc -o program mangled.o
	record -- ./program mangled 30
	at_least 25 ' mangled u\|program\|'
	kprofx-report --functions --format=json | jq -r .symbol | grep -F "$2"
}

# overwrite FILE OFFSET SIZE SEED: with bytes that look random.
overwrite() {
	LC_ALL=C awk -v size="$3" -v seed="$4" \
		'BEGIN { srand(seed); while (size--) printf "%c", 1 + rand() * 255 }' |
		dd of="$1" oflag=seek_bytes seek="$2" conv=notrunc status=none
}

# damaged WHAT: copies of a program with that part overwritten run beside a sound one.
damaged() {
	local seed offset size script=

	gcc -o program twin.o
	if [[ $1 == .* ]]; then
		read -r size offset < <(objdump -h program |
			awk -v name="$1" '$2 == name { print "0x" $3, "0x" $6 }')
	else
		offset=$(readelf -h program | awk '/Start of section headers/ { print $5 }')
		size=$(($(stat -c %s program) - offset))
	fi
	for seed in {1..8}; do
		cp program "broken$seed"
		overwrite "broken$seed" $((offset + size * (seed - 1) / 8)) $((size / 8)) "$seed"
		script+="./broken$seed broken 8; "
	done
	record -g -- sh -c "$script ./program sound 30"
	has_chain sound "one twin_run $MAIN"
	at_least 50 '^[0-9]+ broken .*u\|broken'
}

compile twin.o || ktap_bail "cannot compile"
for linker in bfd lld mold; do
	check "U1: PIE, non-PIE and a library from $linker" linked_by "$linker"
done
check "U1: a static program" linked_statically
check "U4, U5: .debug_frame, DWARF 4" with_debug_frame -gdwarf-4
check "U4, U5: compressed .debug_frame, DWARF 5" with_debug_frame -gdwarf-5 -gz
check "U4, U5: symbols and rules in a debug file, by build ID" by_build_id
check "U4, U5: symbols and rules in a debug file, by debuglink" by_debuglink
check "U5: symbols in .gnu_debugdata" by_debugdata
check "U5: another build's debug file names nothing" other_debug_file
check "U5: a C++ name" demangled _ZN5space5Class4spinEi space::Class::spin
check "U5: a Rust name" demangled _RNvNtCs1234_5crate6module4spin crate::module::spin
for part in .eh_frame .eh_frame_hdr "the section table"; do
	check "damage to $part costs only that program's stacks" damaged "$part"
done
ktap_done
