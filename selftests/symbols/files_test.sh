#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which files lines come from, and which they must never come from.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/symbols.sh"

# Builds build/my_mod.ko, and records it as bare.data where it cannot be found. Ends in empty/.
set_up() {
	enter
	mkdir build empty
	cd build
	compile_module my_mod.ko
	pick_addresses my_mod.ko 100 >../empty/places
	cd ../empty
	ID=$(build_id ../build/my_mod.ko)
	record_module ../build/my_mod.ko places >bare.data
}

lines() {
	kprofx-report --lines --format=json -i "$@"
}

has_lines() {
	lines "$@" | jq -se 'length > 10 and all(.line > 0)'
}

has_no_lines() {
	lines "$@" | jq -se 'length > 0 and all(.line == null and .text == null)'
}

# found_as NAME [COMPRESSOR]
found_as() {
	set_up
	mkdir -p "../tree/$(dirname "$1")"
	"${2:-cat}" <../build/my_mod.ko >"../tree/$1"
	has_no_lines bare.data
	has_lines bare.data --debug-dir ../tree
}

found_by_link() {
	set_up
	mkdir -p "../tree/.build-id/${ID:0:2}"
	ln -s "$PWD/../build/my_mod.ko" "../tree/.build-id/${ID:0:2}/${ID:2}.debug"
	has_lines bare.data --debug-dir ../tree
}

namesakes_are_passed_over() {
	set_up
	mkdir -p ../tree/{a,b,c,d/deeper}
	(cd ../build && compile_module ../tree/a/my_mod.ko -O1)
	mkfifo ../tree/b/my_mod.ko
	head -c 3000 ../build/my_mod.ko >../tree/c/my_mod.ko
	has_no_lines bare.data --debug-dir ../tree
	objcopy --strip-debug ../build/my_mod.ko ../tree/my_mod.ko
	cp ../build/my_mod.ko ../tree/d/deeper
	has_lines bare.data --debug-dir ../tree
}

missing_file_is_explained() {
	set_up
	mkdir ../nothing
	kprofx-report -i bare.data --lines --debug-dir ../nothing >text
	grep -E "no debug file for my_mod \(build ID $ID\) in /usr/lib/debug/.*\.\./nothing.*--debug-dir" text
	grep -E '100\.00%.*my_mod|my_mod:\.text' text
	kprofx-report -i bare.data -s line --format=json 2>&1 >/dev/null | grep -c "$ID" | grep -x 1
	refuses 1 'cannot read \.\./absent.*--debug-dir' kprofx-report -i bare.data --debug-dir ../absent
}

# survives_rebuild DIRECTORY OPTION...: records in DIRECTORY.
survives_rebuild() {
	local top

	set_up
	top=$(realpath ..)
	cd "$top/$1"
	record_module "$top/build/my_mod.ko" "$top/empty/places" "${@:2}" >"$top/kept.data"
	cd "$top/build"
	lines ../kept.data >../before
	jq -se 'all(.line > 0 and .text != null) and any(.inlined_at | length == 3)' ../before
	jq -r '[.file, .line, .text] | join("|")' ../before | while IFS='|' read -r file line text; do
		equal "$(sed -n "${line}p" "$file" | expand)" "$text"
	done
	kprofx-report -i ../kept.data --annotate alpha1 | tee ../annotated
	grep 'alpha1 begins' ../annotated
	sed -i '1i /* one more line */' a.c b.c inline.h
	compile_module my_mod.ko -O1
	lines ../kept.data --debug-dir . 2>../notes | diff ../before -
	[[ ! -s ../notes ]]
	kprofx-report -i ../kept.data --annotate alpha1 --debug-dir . | diff ../annotated -
}

newer_source_is_not_shown() {
	set_up
	touch -d '1 hour' ../build/a.c
	record_module ../build/my_mod.ko places --debug-dir ../build >kept.data
	for capture in kept.data bare.data; do
		lines "$capture" --debug-dir ../build |
			jq -se 'all((.file | endswith("/a.c")) == (.text == null))'
	done
}

# private_source_is_not_kept COMMAND...: which takes a.c out of the owner's reach.
private_source_is_not_kept() {
	set_up
	chmod a+rx "$SCRATCH" .. ../build
	chmod a+r ../build/*
	chown nobody ../build/my_mod.ko
	"$@"
	record_module ../build/my_mod.ko places --debug-dir ../build >kept.data
	lines kept.data | jq -se 'all((.file | endswith("/a.c")) == (.text == null))'
}

hide_behind_link() {
	mkdir -m 700 ../private
	mv ../build/a.c ../private
	ln -s ../private/a.c ../build/a.c
}

rebuilt_program_lends_no_lines() {
	enter
	compile_program program
	pick_addresses program 100 >places
	record_program program places >program.data
	has_lines program.data
	kprofx-report -i program.data -s line --format=json | jq -se 'all(.line > 0)'
	compile_program program -O1
	has_no_lines program.data
	kprofx-report -i program.data --lines | grep 'program (another build)'
}

# Overwrites bytes of the DWARF and its relocations, but not the build ID.
damaged_dwarf_costs_only_lines() {
	local round offset size

	set_up
	RANDOM=11
	for round in {1..12}; do
		cp ../build/my_mod.ko ../my_mod.ko
		while read -r offset size; do
			((RANDOM % 3)) || printf '%b' "\\x$(printf %x $((RANDOM % 256)))\\x$round" |
				dd of=../my_mod.ko seek=$((16#$offset + RANDOM % 16#$size)) bs=1 \
					conv=notrunc status=none
		done < <(readelf -SW ../my_mod.ko | sed 's/.*\] //' | awk '/debug_|eh_frame/ { print $4, $5 }')
		record_module ../my_mod.ko places -- ../my_mod.ko >kept.data
		lines kept.data | jq -se 'all(.symbol != null)'
		kprofx-report -i bare.data --debug-dir ../my_mod.ko --lines --resolve <addresses >/dev/null
	done
}

# serve FILE: as the debug file of $ID.
serve() {
	"$HERE/serve_file" "/buildid/$ID/debuginfo" "$1" >server.log &
	# shellcheck disable=SC2064
	trap "kill $!" EXIT
	wait_until test -s server.log
	DEBUGINFOD_URLS=http://127.0.0.1:$(head -n 1 server.log)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/.cache no_proxy=127.0.0.1
}

debuginfod_serves_the_reporter_alone() {
	set_up
	serve ../build/my_mod.ko
	record_module ../build/my_mod.ko places >again.data
	kprofx-report -i again.data
	DEBUGINFOD_URLS='' has_no_lines again.data
	fails grep GET server.log
	has_lines again.data
	equal 1 "$(grep -c GET server.log)"
}

debuginfod_is_not_taken_at_its_word() {
	set_up
	(cd ../build && compile_module other.ko -O1)
	serve ../build/other.ko
	has_no_lines bare.data
	grep GET server.log
	kprofx-report -i bare.data --lines | grep DEBUGINFOD_URLS
}

ktap_check "M9 lines from a build tree" found_as drivers/net/my_mod.ko
ktap_check "M9 lines from a name with a dash" found_as my-mod.ko.zst zstd
ktap_check "M9 lines from a renamed file" found_as old/backup
ktap_check "M9 lines from a renamed, compressed file" found_as other.ko.xz xz
ktap_check "lines through a .build-id link" found_by_link
ktap_check "M9 other builds, a FIFO and a cut file are passed over" namesakes_are_passed_over
ktap_check "a missing file is explained, and the view goes on" missing_file_is_explained
ktap_check "R5 lines outlive a rebuild: .ko in the working directory" survives_rebuild .
ktap_check "R5 lines outlive a rebuild: .ko on the command line" \
	survives_rebuild empty -- sh -c 'insmod ../build/my_mod.ko; sleep 1'
ktap_check "R5 lines outlive a rebuild: .ko under --debug-dir" survives_rebuild empty --debug-dir ..
ktap_check "R5 source that is newer than the .ko is not shown" newer_source_is_not_shown
ktap_check "R5 a rebuilt program lends no lines" rebuilt_program_lends_no_lines
ktap_check "damaged DWARF costs only lines" damaged_dwarf_costs_only_lines
ktap_check "debuginfod serves the reporter alone" debuginfod_serves_the_reporter_alone
ktap_check "another build from debuginfod is refused" debuginfod_is_not_taken_at_its_word
if ((EUID == 0)); then
	ktap_check "private source: by its mode" private_source_is_not_kept chmod 600 ../build/a.c
	ktap_check "private source: behind a link" private_source_is_not_kept hide_behind_link
else
	ktap_skip "private source" "only root can read more than a file's owner"
fi
ktap_done
