#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --pprof, as the real go tool pprof reads it. exports_test.sh looks for kernel addresses in it.
# targets: host
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/report.sh"

export HOME=$SCRATCH

function export_with {
	kprofx-report --pprof out.pb.gz "$@" 2>/dev/null
}

function pprof {
	go tool pprof "$@" out.pb.gz
}

# ranking PPROF_OPTION...: "SELF TOTAL NAME" for each function but the markers.
function ranking {
	pprof -top -nodefraction=0 -unit=ns "$@" |
		sed -En 's/^ *([0-9]+)(ns)? +[^ ]+% +[^ ]+% +([0-9]+)(ns)? +[^ ]+% +(.*)/\1 \3 \5/p' |
		grep -Ev ' \[(cut|missing caller)\]$' | sort
}

function total {
	pprof -top -unit=ns "$@" | sed -En 's/^Showing nodes .* of ([0-9]+)(ns)? total/\1/p'
}

# figures SUFFIX ARGUMENT...: "SELF TOTAL" for each row of --functions.
function figures {
	kprofx-report --format=json "${@:2}" 2>/dev/null | jq -r "\"\(.self$1) \(.total$1)\"" | sort
}

# place FUNCTION: "ADDRESS FILE BUILD_ID" of each of its locations.
function place {
	pprof -raw | awk -v name="$1" '
		/^Locations/ || /^Mappings/ { part = $1; next }
		part == "Locations" && $4 == name { address[$1] = $2; mapping[$1] = substr($3, 3) ":" }
		part == "Mappings" { file[$1] = $3 ($4 ~ /^[0-9a-f]+$/ ? " " $4 : "") }
		END { for (id in address) print address[id], file[mapping[id]] }' | sort
}

totals_equal_those_of_functions() {
	export_with
	equal 100000000 "$(total)"
	equal 100 "$(total -sample_index=samples)"
	equal "$(figures '')" "$(ranking -sample_index=samples | cut -d' ' -f1,2 | sort)"
	equal "$(figures _period)" "$(ranking | cut -d' ' -f1,2 | sort)"
	ranking -sample_index=samples >ranks
	grep -Fx '35 61 my_write' ranks
	grep -Fx '10 10 walk' ranks
	grep -Fx '4 4 probe@usb.c' ranks
	grep -Fx '5 5 io::copy(int)' ranks
	grep -Fx '1 1 [unknown kernel code]' ranks
}

random_profiles_of_two_events_keep_their_totals() {
	local seed event

	for seed in 1 2; do
		awk -v seed="$seed" 'BEGIN {
			srand(seed)
			print "recording\nevent name=cycles\nevent name=faults\nthread comm=a pid=1\nthread comm=b pid=2"
			for (o = 1; o <= 2; o++) {
				print "object name=mod" o " id=0" o " base=" o * 65536
				print "section name=.text size=4096 address=" o * 65536
				for (f = 0; f < 8; f++) print "symbol name=f" f " address=" o * 65536 + f * 256
			}
			for (i = 0; i < 8000; i++) {
				stack = ""
				for (depth = int(rand() * 6); depth >= 0; depth--) {
					o = int(rand() * 2) + 1
					stack = stack (stack ? "," : "") o ":" o * 65536 + 1 + int(rand() * 2047)
				}
				print "samples stack=" stack " event=" int(rand() * 2) + 1 " thread=" int(rand() * 2) + 1 \
					" cpu=" int(rand() * 3) " period=" int(rand() * 999) + 1
			}
			print "end"
		}' | "$HERE/make_capture" >random.data
		export_with random.data
		for event in cycles faults; do
			equal "$(kprofx-report random.data --event "$event" --format=json |
				jq -r '"\(.self_period) \(.total_period) \(.symbol) [\(.object)]"' | sort)" \
				"$(ranking -sample_index="$event" -unit=count)"
			equal "$(kept random.data --event "$event")" "$(total -sample_index="${event}_samples")"
		done
	done
}

labels_and_filters_choose_samples() {
	sampled() { ranking -sample_index=samples "$@" | awk '{ sum += $1 } END { print sum }'; }

	export_with
	equal 18 "$(sampled -tagfocus=comm=modprobe)"
	equal 82 "$(sampled -tagfocus=pid=200)"
	equal 9 "$(sampled -tagfocus=tid=201)"
	equal 18 "$(sampled -tagfocus=cpu=0)"
	export_with --object my_fs
	equal 68 "$(sampled)"
	export_with --cpu 2
	equal 9 "$(sampled)"
	export_with -i kprofx.data -i <(cat kprofx.data)
	equal 200 "$(sampled)"
}

addresses_count_from_their_objects() {
	export_with
	equal '0x10 my_fs:.init.text
0x1f my_fs:.init.text' "$(place my_init)"
	equal '0x310 vmlinux aa00aa00aa00aa00' "$(place memcpy)"
	equal '0x210 my_fs bb11bb11bb11bb11' "$(place probe@pci.c)"
	equal '0x1110 dd cc22cc22cc22cc22' "$(place 'io::copy(int)')"
	pprof -raw >raw
	grep -E '^ +[0-9]+: 0x0 M=[0-9]+ \[unknown kernel code\]' raw
	fails grep -Ei 'dead0000|[346]ff[08][0-9a-f]{3}' raw
	pprof -top | grep -Fx 'File: my_fs'
}

lines_and_inlines_come_from_debug_information() {
	cat >prog.c <<-'EOF'
		static inline __attribute__((always_inline)) void inner(void) {
			__asm__ volatile("spot: nop");
		}
		int main(void) {
			inner();
		}
	EOF
	gcc -O1 -g -Wl,--build-id prog.c -o prog
	address() { nm prog | awk -v name="$1" '$3 == name { print "0x" $1 }'; }
	"$HERE/make_capture" >prog.data <<-EOF
		recording arch=$(uname -m)
		event name=cpu-clock time=1
		object kind=file name=prog id=$(readelf -n prog | awk '/Build ID/ { print $3 }')
		section name=.text address=$(address main) size=16
		symbol name=main address=$(address main) size=16
		samples stack=1:$(address spot) n=3
		end
	EOF
	export_with prog.data --debug-dir .
	equal '0 3 main prog.c:5
3 3 inner prog.c:2 (inline)' "$(ranking -sample_index=samples -lines | sed 's| /.*/| |')"
	equal '3 3 main' "$(ranking -sample_index=samples -noinlines)"
}

times_and_losses_are_stated() {
	capture lossy.data 's/^end/loss reason=1 count=25\n&/'
	export_with lossy.data
	pprof -comments | grep -F 'lost 25 samples (20.00%)'
	TZ=UTC pprof -top >top
	grep -F 'Duration: 200ms' top
	grep -E 'Time: (Nov 14, 2023|2023-11-14)' top
}

names_stay_text() {
	capture odd.data 's/\(name\|comm\)=\(walk\|dd\|my_fs\) /\1=a%1b[2J%0a%ff%c3%a9 /'
	export_with odd.data
	pprof -raw >raw
	iconv -f utf-8 -t utf-8 raw >/dev/null
	fails grep -q $'\e' raw
	ranking -sample_index=samples | grep -Fx '10 10 a\x1b[2J\x0a\xffé'
}

an_empty_profile_is_a_valid_one() {
	capture idle.data '/^samples/d'
	export_with idle.data
	pprof -comments | grep -F 'has no samples'
}

it_goes_to_a_pipe_but_not_to_a_terminal() {
	export_with
	kprofx-report --pprof - | cmp out.pb.gz
	gzip -t out.pb.gz
	on_terminal 80 'kprofx-report --pprof -; echo status $?' >said
	equal 'kprofx-report: a pprof file is not text; name a file, or send standard output to a pipe
status 2' "$(<said)"
}

check_all
