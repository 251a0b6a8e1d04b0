#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The page and the SVG in Chromium, worked with the pointer and the keyboard. The first tests share
# one opening of the page, and each leaves it as it found it.
# targets: host
# shellcheck source-path=SCRIPTDIR disable=SC2016
. "$(dirname "$0")/report.sh"
. "$HERE/browser.sh"

# open_page ARGUMENT...: of this report, once it is drawn.
function open_page {
	kprofx-report "$@" --html page.html 2>/dev/null
	browser_open page.html
	browser_eval 'new Promise((resolve, reject) => {
		new PerformanceObserver(resolve).observe({type: "mark", buffered: true});
		setTimeout(reject, 60000, "not drawn");
	}).then(() => 0)' >/dev/null
}

# named SELECTOR TEXT: an expression for the first such element with that text.
function named {
	echo "\$\$('$1').find(each => each.textContent === '$2')"
}

function text {
	browser_eval "\$('$1').textContent"
}

# rows SELECTOR: the cells of each row, with "|" between them.
function rows {
	browser_eval "\$\$('$1').map(row => Array.from(row.children, cell => cell.textContent).join('|'))
		.join('\\n')"
}

# percent NAME [GRAPH]: how much of the graph's width the first frame of that name has.
function percent {
	browser_eval "Math.round(100 * $(named "${2-#flame-graph} div" "$1").offsetWidth /
		\$('${2-#flame-graph}').offsetWidth)"
}

# table_agrees FILTER...: the page's functions have the figures of --functions.
function table_agrees {
	equal "$(kprofx-report --format=json "$@" 2>/dev/null |
		jq -r '[.self_percent, .total_percent, .self] | map(. + 0) | join("|")' | sort)" \
		"$(rows '#function-rows tr' | awk -F'|' '{ print $1 + 0 "|" $2 + 0 "|" $3 }' | sort)"
}

function search {
	browser_keys /
	browser_type "$1"
}

the_page_opens_with_the_figures_of_the_text_report() {
	open_page
	equal '100 samples of cpu-clock' "$(text '#chosen')"
	equal '35.00%|61.00%|35|my_write|my_fs' "$(rows '#function-rows tr:first-child')"
	table_agrees
	equal 'Note: 3 samples (3.00%) unresolved: no symbol is known for the address.' "$(text '#notes')"
	equal '["user","kernel","module"]' "$(browser_eval "[$(named .flame\ div main),
		$(named .flame\ div vfs_write), $(named .flame\ div my_write)].map(each => each.className)")"
	browser_was_quiet
}

a_click_zooms_and_shows_callers() {
	equal 10 "$(percent walk)"
	browser_click "$(named '.flame div' walk)"
	equal '100 100' "$(percent walk) $(percent dd)"
	equal null "$(browser_eval "$(named '.flame div' modprobe)")"
	equal $'10.00%|my_write|my_fs\n10.00%|walk|my_fs' "$(rows '#callers tr' | sort)"
	browser_click '$("#unzoom")'
	equal 10 "$(percent walk)"
}

the_keyboard_walks_and_zooms() {
	browser_eval '$("#unzoom").focus()'
	browser_keys Tab ArrowDown ArrowRight Enter
	equal 'modprobe 100' "$(text :focus) $(percent modprobe)"
	browser_keys Escape
	equal 18 "$(percent modprobe)"
}

search_marks_frames_and_counts_each_sample_once() {
	search WALK
	equal '10.00% under a match' "$(text '#found')"
	equal 'walk,walk,walk' "$(browser_eval '$$(".hit").map(each => each.textContent).join()')"
	equal '10.00%|10.00%|10|walk|my_fs' "$(rows '#function-rows tr')"
	browser_eval '$("#search").blur()'
	search '/^my_(init|write)$/'
	equal '79.00% under a match' "$(text '#found')"
	browser_eval '$("#search").blur()'
	search '/(/'
	equal 'not a valid expression' "$(text '#found')"
	browser_eval '$("#search").select(); document.execCommand("delete")'
	equal '' "$(text '#found')"
}

a_heading_sorts_the_table() {
	browser_click "$(named 'th button' Total)"
	equal '|79.00%|0|system_call|vmlinux' "$(rows '#function-rows tr:first-child')"
	browser_keys Enter
	equal '|79.00%|0|system_call|vmlinux' "$(rows '#function-rows tr:last-child')"
}

the_module_map_puts_samples_in_their_sections() {
	equal $'56.00%|.text|4,096 B||my_write\n12.00%|.init.text|≤ 512 B||my_init' \
		"$(rows '#module-table tr:has(.strip)')"
	# 0x10 of 0x200 bytes, in 240 bins.
	equal 2.91667% "$(browser_eval '$$(".strip")[1].firstChild.style.left')"
}

a_range_filters_the_rest() {
	browser_mouse Pressed '$("#activity")' 0.1
	browser_mouse Released '$("#activity")' 0.3
	equal '0.02,0.06' "$(browser_eval '[$("#from").value, $("#until").value].join()')"
	equal '39 of 100 samples of cpu-clock' "$(text '#chosen')"
	table_agrees --time 0.02,0.0599
	equal 26 "$(percent walk)"
	equal '100.00%|.text|4,096 B||my_write' "$(rows '#module-table tr:has(.strip)')"
	browser_keys Shift+ArrowLeft
	equal '35 of 100 samples of cpu-clock' "$(text '#chosen')"
	browser_keys Escape
	equal '100 samples of cpu-clock' "$(text '#chosen')"
}

the_timeline_has_loads_and_selects_an_init() {
	equal 'my_fs, loaded at 0 s, unloaded at 0.06 s|my_fs: init, 20.0 ms from 0 s' \
		"$(browser_eval '$$("#lives button").slice(0, 2).map(each => each.ariaLabel).join("|")')"
	equal 'bad_init: failed init, 5.0 ms from 0.07 s' "$(browser_eval '$(".failed").ariaLabel')"
	browser_click '$("#lives .init")'
	equal '20 of 100 samples of cpu-clock 90' "$(text '#chosen') $(percent my_init)"
}

it_is_light_or_dark_as_the_system_or_the_reader_says() {
	local paper='getComputedStyle(document.body).backgroundColor'

	browser_scheme dark
	equal 'rgb(21, 23, 27)' "$(browser_eval "$paper")"
	browser_click '$("#theme")'
	equal 'rgb(255, 255, 255)' "$(browser_eval "$paper")"
	browser_was_quiet
}

filters_events_and_uneven_periods_count_as_in_the_text_report() {
	capture two.data '/^thread comm=modprobe/i event name=faults period=1
		s/n=10 /n=10 period=3333333 /; s/n=14 /n=14 period=7 /
		/^end/i samples n=7 event=2 period=1 stack=3:0x4ff0810'
	open_page two.data --object my_fs
	table_agrees two.data --object my_fs --event cpu-clock
	browser_eval '$("#event").value = 1; $("#event").dispatchEvent(new Event("input"))'
	equal '100.00%|100.00%|7|my_write|my_fs' "$(rows '#function-rows tr')"
}

code_has_source_lines_and_follows_the_range() {
	# nop; nop; call helper; ret
	"$HERE/make_capture" >code.data <<-EOF
		recording arch=x86_64
		event name=cpu-clock time=1
		thread comm=dd pid=1 process=1
		line function=work file=/src/mod.c number=12 text=%09twice(i);
		line function=twice file=/src/mod.h number=6 text=a<b caller=1
		line function=work file=/src/mod.c number=13 text=helper();
		object name=mod id=bb11 base=0x1000
		section name=.text address=0x1000 size=0x200
		symbol name=work address=0x1040 size=8 code=9090e8b9000000c3 lines=1:1,1:2,6:3
		symbol name=helper address=0x1100 size=1
		samples stack=1:0x1041 n=75
		samples stack=1:0x1100,1:0x1047 n=25
		end time=100000000
	EOF
	open_page code.data
	equal '||mod.c:12  twice(i);
||40|nop
||↳ twice() mod.h:6  a<b
75.00%|75.00%|41|nop
||mod.c:13  helper();
|25.00%|42|callq helper
||47|retq' "$(rows '#code-rows tr')"
	equal '75.00%|75.00%|41|nop' "$(rows '#code .chosen')"
	browser_click '$("#next-hot")'
	equal '|25.00%|42|callq helper' "$(rows '#code .chosen')"
	browser_click '$("#by-line")'
	equal $'75.00%|75.00%|mod.c:12  twice(i);\n|25.00%|mod.c:13  helper();' "$(rows '#code-rows tr')"
	browser_eval '$("#from").select(); $("#from").focus()'
	browser_type 0.075
	browser_keys Enter
	equal '|100.00%|mod.c:13  helper();' "$(rows '#code .chosen')"
}

hostile_names_stay_text_in_a_comparison() {
	local name='</script><img%20src=x%20onerror=alert(1)>'

	capture base.data "s#=\(my_init\|dd\|my_fs\|kprofx-rec[^ ]*\) #=$name #"
	capture new.data "s#=\(my_init\|dd\|my_fs\|kprofx-rec[^ ]*\) #=$name #; s/n=12 /n=112 /"
	name=${name//%20/ }
	open_page --diff base.data -i new.data
	equal "$name" "$(text .flame\ .more)"
	equal 45 "$(percent "$name" '#comparison-graph')"
	browser_mouse Moved '$(".flame .more")'
	equal "$name [$name]" "$(text '#tip div')"
	text '#tip' | grep -F 'self 12.0 ms → 112.0 ms'
	equal "$name 0" "$(text h1) $(browser_eval 'document.images.length')"
	browser_was_quiet
}

an_empty_profile_opens() {
	capture idle.data '/^samples/d'
	open_page idle.data
	text '#notes' | grep 'has no samples'
	browser_was_quiet
}

the_svg_zooms_and_searches() {
	local walk='$("[data-name=walk]")'

	kprofx-report --svg picture.svg
	browser_open picture.svg
	browser_click "$walk"
	equal '100% none' "$(browser_eval "[$walk.getAttribute('width'),
		getComputedStyle(\$('[data-name=modprobe]')).display].join(' ')")"
	browser_keys Escape
	equal 10% "$(browser_eval "$walk.getAttribute('width')")"
	browser_eval 'window.prompt = () => "walk"'
	browser_keys /
	equal 'walk: 10.00% of the width' "$(text '#search')"
	browser_was_quiet
}

browser_start || ktap_bail "cannot start chromium: $(tail -n 1 browser.log)"
ktap_defer browser_stop
check_all
