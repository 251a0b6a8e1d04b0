#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --folded, --svg and the file that --html writes. page_test.sh opens them in a browser.
# targets: host
# shellcheck source-path=SCRIPTDIR disable=SC2016
. "$(dirname "$0")/report.sh"

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

function folded {
	kprofx-report --folded "$@" 2>/dev/null
}

function counted {
	folded "$@" | awk '{ sum += $NF } END { print sum + 0 }'
}

# frame SVG NAME ATTRIBUTE_PATH: of the first frame with that name.
function frame {
	xmllint --xpath "string(//*[@data-name='$2']/$3)" "$1"
}

function page_data {
	sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$1"
}

# kernel_at KERNEL MODULE: a capture with code in, beside and outside the sections of both.
function kernel_at {
	local kernel=$1 module=$2 pointer

	at() { printf '0x%x' $(($1)); }
	pointer=$(printf %016x $((kernel + 0x4321)) | fold -w2 | tac | tr -d '\n')
	"$HERE/make_capture" <<-EOF
		recording arch=x86_64
		event name=cpu-clock time=1
		thread comm=dd pid=1 process=1
		object kind=kernel name=vmlinux id=aa00
		section name=.text address=$kernel size=0x1000
		symbol name=twin address=$kernel
		symbol name=twin address=$(at kernel+0x2000)
		symbol name=twin address=$(at kernel+0x3000)
		object name=mod id=bb11 base=$module since=1000 live=2000
		section name=.text address=$(at module+0x100) size=0x100 exact=1
		symbol name=work address=$(at module+0x100) size=18 code=48c7c7${pointer:0:8}48b8${pointer}c3
		object kind=generated name=[bpf]
		symbol name=bpf_prog address=$(at module+0x9000)
		samples stack=2:$(at module+0x107),1:$(at kernel+0x10) n=5
		samples stack=2:$(at module+0x1f0),1:$(at kernel+0x2010),1:$(at kernel+0x3010)
		samples stack=2:$(at module-0x40),1:$(at kernel+0x5000),1:$(at kernel+0x800)
		samples stack=3:$(at module+0x9004),3:$(at module+0xa000),$(at kernel+0x7000)
		samples stack=$(at module+0xb000)
		end time=1000000000
	EOF
}

folded_has_a_line_for_each_stack() {
	equal 'dd;main;system_call_[k];vfs_write_[k];my_write [my_fs]_[k] 20
dd;main;system_call_[k];vfs_write_[k];my_write [my_fs]_[k];walk [my_fs]_[k];walk [my_fs]_[k];walk [my_fs]_[k] 10' \
		"$(folded --cpu 1 --time 0.021,0.06)"
	folded | grep -Fx 'a-very-long-nam;[cut];probe@usb.c [my_fs]_[k] 4'
	folded | grep -Fx 'dd;[unknown kernel code] 1'
	# Both loads of the build.
	folded | grep -Fx 'dd;main;system_call_[k];vfs_write_[k];my_write [my_fs]_[k] 35'
	equal 100 "$(counted)"
	equal 100000000 "$(counted --periods)"
	equal 68 "$(counted --object my_fs)"
	equal 35 "$(counted --percent-limit 20)"
}

random_stacks_come_back_as_they_went_in() {
	local seed

	for seed in 1 2 3; do
		awk -v seed="$seed" 'BEGIN {
			srand(seed)
			print "recording\nevent name=cycles"
			for (i = 0; i < 6; i++) print "thread comm=t" i % 3 " pid=" i + 1
			print "object kind=file name=prog"
			for (i = 1; i <= 4; i++) print "symbol name=f" i " address=" 256 * i
			for (i = 0; i < 500; i++) {
				thread = int(rand() * 6); period = int(rand() * 9999) + 1
				stack = ""; line = "t" thread % 3
				for (depth = int(rand() * 6); depth >= 0; depth--) {
					f = int(rand() * 4) + 1
					stack = "1:" 256 * f + 1 + int(rand() * 3) (stack ? "," : "") stack
					line = line ";f" f
				}
				print "samples stack=" stack " thread=" thread + 1 " period=" period
				sums[line] += period
			}
			print "end"
			for (line in sums) print line, sums[line] >"truth"
		}' | "$HERE/make_capture" >random.data
		diff <(sort truth) <(folded random.data --periods | sort)
	done
}

flamegraph_pl_reads_folded() {
	capture odd.data 's/name=walk/name=a;b%2012/; s/comm=modprobe/comm=#%201%0a2/'
	folded odd.data | perl "$FLAMEGRAPH" >theirs.svg 2>complaints
	equal '' "$(<complaints)"
	grep -F '<title>all (100 samples' theirs.svg
	grep -F '<title>vfs_write_[k] (61 samples' theirs.svg
	grep -F '<title>\x23 1\x0a2 (18 samples' theirs.svg
	capture odd.data 's/name=_ZN2io4copyEPc/name=a;b%2012/'
	folded odd.data | perl "$FLAMEGRAPH" | grep -F '<title>a\x3bb\x2012 (3 samples'
}

events_never_add_up() {
	capture two.data '/^thread comm=modprobe/i event name=faults period=1
		/^end/i samples n=7 event=2 period=1 stack=4:0x1010'
	equal 100 "$(counted two.data)"
	equal 7 "$(counted two.data --event faults)"
	kprofx-report two.data --svg two.svg 2>&1 | grep -q 'one event, cpu-clock; .*--event'
}

the_svg_is_complete_without_its_script() {
	kprofx-report --svg out.svg
	xmllint --noout out.svg
	equal 'vfs_write [vmlinux]: 61 samples, 61.00%' "$(frame out.svg vfs_write '*[1]')"
	equal '61.0000% vfs_write' "$(frame out.svg vfs_write @width) $(frame out.svg vfs_write '*[3]')"
	# By name: 9 samples of a-very-long-nam and 73 of dd come first.
	equal 82.0000% "$(frame out.svg modprobe @x)"
	equal 'a-very-long-n…' "$(frame out.svg a-very-long-nam '*[3]')"
	grep -q '3 samples (3.00%) unresolved' out.svg
}

a_comparison_has_both_sides_and_colours_only_what_is_significant() {
	capture base.data 's/n=10 /n=400 /'
	capture new.data 's/n=12 /n=900 /; s/n=4 /n=5 /'
	folded --diff base.data -i new.data >both
	grep -Fx 'system_call_[k];do_one_initcall_[k];my_init [my_fs]_[k] 12000000 900000000' both
	perl "$FLAMEGRAPH" both | grep -F '<title>my_init [my_fs]_[k] (906,000,000 samples'
	equal '' "$(kprofx-report --diff base.data -i new.data --svg out.svg --html out.html)"
	equal '#f2645a' "$(frame out.svg my_init '*[2]/@fill')"
	equal '#e4e4e7' "$(frame out.svg probe@usb.c '*[2]/@fill')"
	equal '[["my_init",1],["walk",-1]]' "$(page_data out.html |
		jq -c '[.comparison.frames[] | select(.heat != 0) | [.name, .heat / (.heat | fabs)]]')"
}

# Equal bytes leave no room for an address in any spelling, the page's packed tables included.
no_export_depends_on_where_the_kernel_was() {
	local place

	mkdir here there
	kernel_at 0xffffffff81000000 0xffffffffc0a00000 >here/kprofx.data
	kernel_at 0xffffffff9b200000 0xffffffffc1753000 >there/kprofx.data
	for place in here there; do
		(
			cd "$place"
			kprofx-report --folded --svg one.svg --html one.html --pprof one.pb.gz >one.folded
			kprofx-report --diff kprofx.data --folded --svg two.svg --html two.html >two.folded
			kprofx-report --annotate work >../"$place.code"
		)
	done
	fails cmp here.code there.code
	diff -r -x kprofx.data here there
	equal 3 "$(page_data here/one.html | jq '.functions[] | select(.name == "work").code.rows | length')"
	equal 9 "$(counted here/kprofx.data)"
}

names_stay_plain_text() {
	local name='</script><!--<script>]]>&amp;%1b[2J%0a%ff%ef%bf%bf%22;%c3%a9' shown
	shown='</script><!--<script>]]>&amp;\x1b[2J\x0a\xff\xef\xbf\xbf";é'

	capture odd.data "s#\(name\|comm\|kernel\|command\)=\(walk\|dd\|my_fs\|.init.text\|cpu-clock\|6[^ ]*\|kprofx[^ ]*\) #\1=${name//&/\\&} #g"
	kprofx-report odd.data --folded --svg out.svg --html out.html >out.folded
	fails grep -q $'\e' out.folded out.svg out.html
	iconv -f utf-8 -t utf-8 out.folded out.html >/dev/null
	equal "$(folded | tr -cd ';\n' | sort)" "$(tr -cd ';\n' <out.folded | sort)"
	equal "$shown" "$(xmllint --xpath 'string(//*[@class="heading"])' out.svg)"
	equal 1 "$(xmllint --xpath 'count(//*[local-name()="script"])' out.svg)"
	fails grep -q '<' <(page_data out.html)
	equal "$shown" "$(page_data out.html | jq -r '.tasks[1].name')"
}

an_empty_profile_says_why() {
	capture idle.data '/^samples/d'
	equal '' "$(kprofx-report idle.data --folded --svg out.svg --html out.html)"
	xmllint --noout out.svg
	grep -q 'has no samples' out.svg
	grep -q 'has no samples' out.html
}

a_failed_write_leaves_the_good_file() {
	local option

	mkdir kept
	echo good >kept/out
	for option in --svg --html --pprof; do
		refuses 1 'cannot write kept/out: File too large; ' \
			prlimit --fsize=200 kprofx-report --cpu 1 "$option" kept/out
		refuses 1 'cannot write absent/out: No such file' kprofx-report "$option" absent/out
		refuses 1 'cannot write kept: Is a directory' kprofx-report "$option" kept
		refuses 1 'cannot write /dev/full: No space' kprofx-report "$option" /dev/full
		refuses 1 'cannot open absent.data' kprofx-report -i absent.data "$option" kept/out
	done
	refuses 1 'No space' sh -c 'kprofx-report --folded >/dev/full'
	equal 'out good' "$(ls -A kept) $(<kept/out)"
}

a_capture_is_never_taken_for_the_output() {
	cp kprofx.data other.data
	refuses 2 'other.data is a capture.* -i' kprofx-report --html other.data
	refuses 2 'is a capture' kprofx-report --svg ./kprofx.data
	refuses 2 "'--tree' stands where the output file belongs" kprofx-report --svg --tree
	cmp kprofx.data other.data
}

links_modes_and_pipes_are_respected() {
	mkdir links
	(umask 027 && kprofx-report --svg new.svg)
	equal 640 "$(stat -c %a new.svg)"
	ln -s ../target.svg links/link
	kprofx-report --svg links/link
	chmod 604 target.svg
	kprofx-report --svg links/link
	equal '../target.svg 604' "$(readlink links/link) $(stat -c %a target.svg)"
	cmp new.svg target.svg
	kprofx-report --svg - | cmp new.svg
	kprofx-report --svg /dev/fd/3 3>&1 >/dev/null | cmp new.svg
	kprofx-report --svg /dev/stdout >>target.svg
	cat new.svg new.svg | cmp target.svg
}

check_all
