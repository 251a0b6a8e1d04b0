#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --top, driven in tmux.
# targets: host
# shellcheck source-path=SCRIPTDIR disable=SC2016
. "$(dirname "$0")/report.sh"

export LC_ALL=C.UTF-8 SHELL=/bin/sh WAIT_SECONDS=${WAIT_SECONDS:-60}
unset TMUX NO_COLOR

function tmux {
	command tmux -S "$SCRATCH/tmux" -f /dev/null "$@"
}

ktap_defer tmux kill-server
tmux new-session -d -s keeper cat

# start COMMAND: runs it in a new 80 by 24 window, noting its status and the terminal's modes.
function start {
	tmux kill-session -t top 2>/dev/null || true
	rm -f status before after
	echo "$1" >script
	tmux new-session -d -s top -x 80 -y 24 -c "$SCRATCH" \
		'trap : INT QUIT; stty -g >before; bash script; s=$?; stty -g >after; echo $s >status; exec cat'
}

# Starts on a pipe that comes in pieces of 7 bytes. `feed` writes to it.
function stream {
	rm -f spec
	mkfifo spec
	start "'$HERE/make_capture' <spec | dd obs=1 status=none | dd bs=7 status=none |
		kprofx-report -i - --top"
	exec 8>spec
	sed '/^# 2:/,$d' "$HERE/driver.spec" | feed
}

function feed {
	{ cat && echo flush; } >&8
}

function screen {
	tmux capture-pane -p -t top "$@"
}

function keys {
	tmux send-keys -t top "$@"
}

# The screen as one line, with "~" between its lines and single spaces.
function matches {
	[[ $(screen | tr -s ' \n' ' ~' | sed 's/~ /~/g') =~ $1 ]]
}

function shows {
	wait_until matches "$1" && return
	screen >&2
	return 1
}

# The first row with this text is in reverse video.
function cursor_is_on {
	local line

	line=$(screen | awk -v text="$1" 'index($0, text) && NR > 3 && !/^Hottest/ { print NR - 1; exit }')
	[[ $line && $(screen -e -S "$line" -E "$line") == $'\e['*(1\;)7m* ]]
}

function ends_with {
	wait_until test -s status
	equal "$1" "$(<status)"
	cmp before after
	is_restored() { [[ $(tmux display -p -t top '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}') == 010 ]]; }
	wait_until is_restored
}

function listed {
	screen | awk '$1 ~ /%$/ { print $1, $2, $3 }' | tr -d %, | sort
}

a_saved_capture_is_browsed_from_object_to_offset() {
	start 'kprofx-report --top'
	shows 'saved 0:00 \| 100 samples of cpu-clock in all \| 0 lost'
	shows 'Function~35.00% 61.00% 35 my_fs my_write~20.00% 20.00% 20 vmlinux memcpy~'
	keys Tab
	shows 'Module~68.00% 88.00% 68 my_fs loaded at 0:00, 2 loads~21.00% 80.00% 21 vmlinux~'
	shows ' bad_init failed its init at 0:00~'
	fails matches idle_mod
	keys Enter
	shows 'Objects > my_fs .*Function~35.00% 61.00% 35 my_write~12.00% 18.00% 12 my_init~'
	keys Enter
	shows 'my_fs > my_write~35 samples \(35.00% of all\) in itself, 61.00% with'
	shows 'Offset~20 57.14% \+0x10~15 42.86% \+0x18~'
	keys Left Down Down
	wait_until cursor_is_on walk
	keys Left Down Enter
	shows 'Objects > vmlinux .*20 memcpy'
	keys q
	ends_with 0
}

figures_equal_those_of_functions() {
	local filter

	for filter in '' '--under my_write' '--object my-fs --cpu 1,2' '--comm dd --time 0.03,0.1' \
		'--percent-limit 10'; do
		start "kprofx-report --top $filter"
		shows '^ saved.* q quit'
		# shellcheck disable=SC2086
		equal "$(kprofx-report $filter | awk '$3 ~ /%$/ && !/<Total>/ { print $3, $6, $7 }' |
			tr -d %, | sort)" "$(listed)"
	done
}

lists_are_sorted_and_filtered() {
	start 'kprofx-report --top'
	shows '\*Self'
	keys s
	shows '\*Total Samples Object Function~0.00% 79.00% 0 vmlinux system_call~'
	keys s
	shows '\*Function~[^~]*unknown kernel code]~[^~]* do_one_initcall~'
	keys s / 'MY-FS prob'
	shows '\(2\) filter: MY-FS prob~[^~]*~[^~]*probe@usb.c~[^~]*probe@pci.c~'
	keys q
	shows 'Nothing matches'
	keys BSpace Enter Down Enter
	shows 'my_fs > probe@pci.c'
	keys Left Escape
	shows 'All functions \(16\)~'
	wait_until cursor_is_on probe@pci.c
	keys '?'
	shows 'Help~.*forget the samples so far'
	keys q
	shows 'All functions'
}

code_opens_at_its_hottest_instruction() {
	local nops

	printf -v nops '90%.0s' {1..200}
	"$HERE/make_capture" >code.data <<-EOF
		recording arch=x86_64
		event name=cpu-clock time=1
		object name=mod id=bb11 base=0x1000
		section name=.text address=0x1000 size=0x100 exact=1
		symbol name=work address=0x1000 size=204 code=${nops}48ffc0c3
		samples stack=1:0x1002 n=1
		samples stack=1:0x10c8 n=3
		end
	EOF
	start 'kprofx-report --top code.data'
	shows ' mod work'
	keys Enter
	shows 'Samples Share vma~.*\* 3 75.00% 0xc8 incq %rax'
	cursor_is_on 0xc8
	keys n
	shows '\* 1 25.00% 0x2 nop'
	keys N
	wait_until cursor_is_on 0xc8
}

modules_and_losses_appear_as_they_come() {
	stream
	shows 'live .*Waiting for samples'
	keys a Tab
	feed <<<'samples n=30 stack=1:0x100310 time=10000000000'
	shows '30 samples of cpu-clock in all.*100.00% 30 vmlinux'
	feed <<-EOF
		object name=fresh id=bb11 base=0x3ff0000 since=12000000000
		section name=.text address=0x3ff0000 size=0x1000
		symbol name=spin address=0x3ff0000
	EOF
	shows '0 fresh in its init at 0:02~.*0:02 fresh in its init~'
	keys Down
	feed <<-EOF
		samples n=90 stack=2:0x3ff0010,1:0x100010 time=12000000000
		loss reason=1 count=40
		warning text=mind%20the%20gap
	EOF
	shows '\| 40 lost.*75.00% 75.00% 90 fresh.*Note: lost 40 samples \(25.00%\).*mind the gap'
	cursor_is_on fresh
	keys p
	shows PAUSED
	feed <<<$'samples n=80 stack=2:0x3ff0010\nloss reason=1 count=2'
	shows '120 samples .* 42 lost'
	keys p
	shows 'live .* 200 samples'
	keys z
	shows '\| 0 samples'
	feed <<<'samples n=7 stack=1:0x100310'
	exec 8>&-
	shows 'ended .* 7 samples.*Press \? for [0-9] more note'
	keys '?'
	shows 'cut short'
	keys q q
	ends_with 0
}

recent_samples_are_the_last_five_seconds() {
	capture long.data 's/^end.*/samples n=8 stack=1:0x100310 time=20000000000\
samples n=2 stack=1:0x100210 time=24000000000\nend/'
	start 'kprofx-report --top long.data'
	shows '110 samples of cpu-clock in all'
	keys a
	shows '10 samples of cpu-clock in the last 5 s.*\(2\).*80.00% 8 vmlinux memcpy'

	stream
	feed <<<'samples n=30 stack=1:0x100310'
	shows 'in the last 5 s.*No recent samples'
	exec 8>&-
	shows 'ended .* 30 samples of cpu-clock in all'
}

events_are_shown_one_at_a_time() {
	capture two.data 's/^end/event name=faults\nsamples n=4 event=2 stack=1:0x100210\n&/'
	start 'kprofx-report --top two.data'
	shows '100 samples of cpu-clock'
	keys e
	shows '4 samples of faults.*\(1\).*100.00% 4 vmlinux vfs_write'
	start 'kprofx-report --top two.data --event faults --symbol vfs_wirte'
	shows "4 samples of faults.*Note: .*'vfs_wirte'"
}

the_window_can_have_any_size() {
	local size level

	capture wide.data "s/name=my_write/name=begin_$(printf 'x%.0s' {1..90})_finish/"
	start 'kprofx-report --top wide.data'
	shows 'begin_x+\.\.x+_finish~'
	tmux resize-window -t top -x 160 -y 8
	shows '^ saved.*begin_x{90}_finish~([^~]*~){3}\? help[^~]*~$'
	keys End
	wait_until cursor_is_on do_one_initcall
	for level in Enter '?' q Tab Enter; do
		keys "$level"
		for size in 1x1 12x3 31x5 200x2; do
			tmux resize-window -t top -x "${size%x*}" -y "${size#*x}"
			keys NPage PPage
		done
	done
	tmux resize-window -t top -x 60 -y 30
	shows '^ saved.*Objects > my_fs.*~\? help q quit[^~]*~$'
	keys q
	ends_with 0
}

names_stay_text() {
	capture odd.data 's/\(name\|comm\)=\(my_write\|my_fs\) /\1=%1b[7m%0a%ff%25s%e6%bc%a2 /'
	start 'kprofx-report --top odd.data'
	shows '35 [^ ]+ \\x1b\[7m\\x0a\\xff%s漢~20.00%'
	keys Enter
	shows 'Objects > \\x1b\[7m\\x0a\\xff%s漢 > '
	start 'LC_ALL=C TERM=vt100 kprofx-report --top odd.data'
	shows ' \\x1b\[7m\\x0a\\xff%s\\xe6'
	keys Down Enter
	shows 'vmlinux > memcpy'
}

the_pipe_is_drained_while_the_terminal_is_stopped() {
	stream
	shows 'Waiting for samples'
	keys C-s Tab
	# Far more than pipes hold, in chunks that the view must keep until it can go on.
	awk 'BEGIN {
		srand(1)
		for (i = 1; i <= 80000; i++)
			print "samples stack=1:0x100310 period=" int(rand() * 2e9) (i % 4000 ? "" : "\nflush")
	}' | timeout "$WAIT_SECONDS" cat >&8
	feed <<<end
	exec 8>&-
	fails matches Objects
	keys C-q
	shows 'ended .* 80,000 samples of cpu-clock in all \| 0 lost'
}

the_terminal_is_restored_on_every_way_out() {
	local signal

	for signal in TERM HUP QUIT ABRT; do
		start 'ulimit -c 0; echo $$ >pid; exec kprofx-report --top'
		shows '^ saved'
		kill -s "$signal" "$(<pid)"
		ends_with $((128 + $(kill -l "$signal")))
	done
	stream
	shows '^ live'
	keys C-c
	ends_with 130
	start '{ cat kprofx.data; until [ -e more ]; do sleep 0.1; done; cat kprofx.data; } | kprofx-report -i - --top'
	shows '^ live'
	touch more
	ends_with 1
	shows 'holds more than one capture'
}

it_ends_when_its_terminal_has_gone() {
	start 'trap "" HUP; kprofx-report --top; echo $? >gone'
	shows '^ saved'
	tmux kill-session -t top
	wait_until test -s gone
}

what_cannot_work_gets_one_line() {
	refuses 1 '--top needs a terminal; .*--functions' kprofx-report --top
	refuses 2 'one capture' kprofx-report --top -i kprofx.data -i /dev/null
	refuses 2 'no other format' kprofx-report --top --format=json
	start 'TERM=dumb kprofx-report --top'
	ends_with 1
	shows "terminal of type 'dumb'"
	start 'TERM=no-such kprofx-report --top'
	ends_with 1
	start 'echo this is no capture at all | kprofx-report -i - --top'
	ends_with 1
	shows 'standard input is not a kprofx capture'
}

check_all
