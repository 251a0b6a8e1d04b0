#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The figures of each view. The right ones can be counted in driver.spec.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/views/report.sh
. "$(dirname "$0")/report.sh"

loads_of_one_build_share_a_row() {
	equal '[["my_fs",35,61,".text","0x0","bb11bb11bb11bb11"]]' \
		"$(query 'map(select(.symbol == "my_write") |
			[.object, .self, .total, .section, .vma, .build_id])')"
}

two_builds_stay_apart() {
	capture two.data '/base=0x4ff0000/s/id=bb11/id=ff55/'
	equal '[20,15]' "$(query 'map(select(.symbol == "my_write").self)' two.data)"
	says ' 20 +my_fs@bb11bb11 +my_write$' two.data
	says ' 15 +my_fs@ff55bb11 +my_write$' two.data
	equal 17 "$(kept two.data --object my-fs@FF55)"
}

objects_without_a_build_id_never_merge() {
	capture bare.data 's/id=bb11[b1]*//'
	says ' 20 +my_fs#1 +my_write$' bare.data
	says ' 15 +my_fs#2 +my_write$' bare.data
	equal 17 "$(kept bare.data --object 'my_fs#2')"
}

namesakes_are_told_apart() {
	equal '[["usb.c",4],["pci.c",3],[null,1]]' \
		"$(query 'map(select(.symbol == "probe") | [.file, .self])')"
	says ' 4 +my_fs +probe@usb.c$'
	says ' 5 +dd +io::copy\(int\)$'
	capture same.data s/usb.c/pci.c/
	says ' 4 +my_fs +probe@.text\+0x300$' same.data
	equal 4 "$(kept same.data --symbol probe@.text+0x300)"
}

code_without_a_symbol_gets_no_name() {
	equal '[["my_fs",".text",2],[null,null,1]]' \
		"$(query 'map(select(.symbol == null) | [.object, .section, .self])')"
	says ' my_fs:.text\+0x800$'
	says ' 3ff1000 my_fs:.text\+0x800$' --samples
}

R4_totals_add_up() {
	local keys

	for keys in symbol object section comm pid tid cpu comm,symbol cpu,tid,object; do
		equal 100 "$(query 'map(.self) | add' -s "$keys")"
	done
	equal "$(query 'group_by(.object) | map([.[0].object, (map(.self) | add)])')" \
		"$(query 'map([.object, .self]) | sort' -s object)"
	equal 100 "$(query 'map(.self) | add' --tree)"
	equal 100 "$(query 'map(.self) | add' --details)"
	says '^0.100 s +100.00% +0.100 s +100.00% +100 +<Total>$'
}

R4_recursion_counts_once() {
	equal '[[10,10]]' "$(query 'map(select(.symbol == "walk") | [.self, .total])')"
	equal '[88]' "$(query 'map(select(.object == "my_fs").total)' -s object)"
}

tasks_are_grouped() {
	equal '[[200,"dd",73],[100,"modprobe",18],[200,"a-very-long-nam",9]]' \
		"$(query 'map([.pid, .comm, .self])' -s 'comm, PID')"
	equal '[[1,47],[3,26],[0,18],[2,9]]' "$(query 'map([.cpu, .self])' -s cpu)"
}

an_unknown_task_is_not_the_idle_task() {
	capture idle.data 's/pid=100/pid=0/; /^end/i samples n=5 thread=0 stack=1:0x100310'
	equal '[[200,82],[0,18],[null,5]]' "$(query 'map([.pid, .self])' -s pid idle.data)"
}

modules_show_each_load() {
	equal '[["my_fs","0x3ff0000","0x3ff0800",51],["my_fs","0x4ff0000","0x4ff0800",17]]' \
		"$(query 'map([.name, .base, .text, .samples])' --modules)"
	equal '[[".text",4096,true,39],[".data",256,false,0],[".init.text",512,false,12]]' \
		"$(query '.[0].sections | map([.name, .size, .size_exact, .samples])' --modules)"
	equal '["my_write",20]' "$(query '.[0].functions[0] | [.symbol, .samples]' --modules)"
	equal '["my_fs","my_fs","bad_init","idle_mod"]' "$(query 'map(.name)' --modules --all)"
	says '\.init\.text +0x3ff8000 +<= 512 +12$' --modules
}

loads_show_each_init() {
	equal '[["my_fs",20000000,"ok",18,2],["my_fs",1000000,"ok",0,0],["bad_init",5000000,"failed",0,0]]' \
		"$(query 'map([.name, .init_ns, .result, .samples, .other_samples])' --loads)"
	equal '[["my_init",12],["memcpy",6]]' \
		"$(query '.[0].functions | map([.symbol, .samples])' --loads --object my_fs)"
	equal '[10060000000,null,10075000000]' "$(query 'map(.unloaded_ns)' --loads)"
}

an_init_that_outlasts_the_recording_has_no_duration() {
	capture long.data 's/live=10020000000 until=10060000000//'
	equal '[null,"running"]' "$(query '.[0] | [.init_ns, .result]' --loads long.data)"
}

callers_and_callees() {
	equal '["caller vfs_write 61","function my_write 61","self my_write 35","callee memcpy 14","callee walk 10","callee flush.isra.0 2"]' \
		"$(query 'map("\(.role) \(.symbol) \(.total)")' --callers my_write)"
	equal '["my_write 10","walk 10"]' \
		"$(query 'map(select(.role == "caller") | "\(.symbol) \(.total)")' --callers walk)"
}

trees_go_both_ways() {
	local children='(map(select(.depth == 0 and .symbol == $f))[0].id) as $id |
		map(select(.parent == $id) | "\(.symbol) \(.total)")'

	equal '["system_call 61","[missing caller] 5","io::copy 3"]' \
		"$(query "\"main\" as \$f | $children" --tree)"
	equal '["my_write 14","my_init 6"]' \
		"$(query "\"memcpy\" as \$f | $children" --tree --bottom-up)"
	equal '["main","system_call","vfs_write","my_write"]' \
		"$(query 'map(.symbol)' --tree --percent-limit 50)"
}

details_have_addresses_in_the_file() {
	equal '[["0x0","0x10",20],["0x0","0x18",15]]' \
		"$(query 'map([.symbol_vma, .vma, .self])' --details --symbol my_write)"
	equal '[["0x1000","0x1010"]]' "$(query 'map([.symbol_vma, .vma])' --details --symbol main)"
	says 'counts from the start of its section' -w
}

samples_have_their_chains() {
	equal '[10021000000,1,200,"dd","0x3ff0810","my_write","0x10",["0x100220","0x100010","0x551020"]]' \
		"$(query '.[20] | [.time_ns, .cpu, .pid, .comm, .ip, .symbol, .offset,
			[.stack[].ip]]' --samples)"
	equal '[[null,"[cut]"]]' "$(query '.[0].stack | map([.ip, .symbol])' --samples --tid 201)"
	equal true "$(query 'map(.time_ns) | . == sort' --samples)"
}

R2_what_is_not_known_is_never_zero() {
	capture vague.data 's/cpus=4//'
	equal '[null,null,null,null,0]' \
		"$(query '.[0] | [.cpus, .cpu_mhz, .cpu_model, .events[0].period, .lost]' \
			--header vague.data)"
	says '^CPUs +unknown$' --header vague.data
}

R3_builds_of_the_tools_may_differ() {
	says 'recorder 0.1, module 0.2' --header
	{
		head -c 8 kprofx.data
		printf '\x63\x00\x00\x00'
		tail -c +13 kprofx.data
	} >newer.data
	refuses 1 '99.* 1.*; ' kprofx-report newer.data
}

several_inputs_merge_by_build_id() {
	capture moved.data 's/0x3ff/0x7ff/g; s/id=cc22/id=9999/'
	equal '[70]' "$(query 'map(select(.symbol == "my_write").self)' -i kprofx.data -i moved.data)"
	equal '[2,2]' "$(query 'map(select(.symbol == "main").self)' -i kprofx.data -i moved.data)"
	equal '[100,100]' "$(query 'map(.samples)' --header -i kprofx.data -i moved.data)"
	says 'merged 2 captures by build ID' -i kprofx.data -i moved.data
}

events_never_add_up() {
	capture both.data '/^event/a event name=cycles period=500 enabled=4 running=1
		/^end/i samples n=7 event=2 period=500 stack=1:0x100310'
	equal '[["cpu-clock",20,20000000],["cycles",7,14000]]' \
		"$(query 'map(select(.symbol == "memcpy") | [.event, .self, .self_period])' both.data)"
	equal 7 "$(kept both.data --event Cycles)"
	says 'cycles took turns.*scaled' both.data
}

several_views_in_one_call() {
	equal '["header","modules"]' "$(query 'map(.view) | unique' --modules --header)"
}

check_all
