#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --diff on captures whose every sample is given here.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/views/report.sh
. "$(dirname "$0")/report.sh"
# shellcheck source=selftests/lib/diff.sh
. "$SELFTESTS/lib/diff.sh"

# run FILE BUILD FUNCTION...: a capture of one module, whose functions lie in the order given.
# A function is NAME[@FILE]=SAMPLES[/SIZE]. EVENT, PERIOD, OBJECT and MORE change the rest.
run() { # not a test
	local file=$1 build=$2 address=$((0x1000)) function

	shift 2
	{
		echo "recording arch=x86_64 start=1000000000"
		echo "event ${EVENT:-name=cpu-clock time=1}"
		echo "thread comm=dd pid=1 process=1"
		echo "object ${OBJECT:-name=drv} id=$build$build$build$build"
		echo "section name=.text address=0x1000 size=0x100000 exact=1"
		for function; do
			[[ $function =~ ^([^@=]+)(@([^=]+))?=([0-9]+)(/([0-9]+))?$ ]]
			set -- "${BASH_REMATCH[@]:1}"
			echo "symbol name=$1 address=$address size=${6:-64} ${3:+file=$3}"
			(($4 == 0)) || echo "samples n=$4 stack=1:$address period=${PERIOD:-1000000}"
			address=$((address + 0x100))
		done
		echo "${MORE:-}"
		echo end
	} | "$HERE/make_capture" >"$file"
}

# rows EXPECTED [OPTION]...: "SYMBOL[@FILE] BASE NEW STATUS; ..." of a against b, sorted.
rows() { # not a test
	equal "$1" "$(diff_rows a b "${@:2}" | jq -r 'map("\(.symbol)\(if .file then "@" + .file
		else "" end) \(.base_samples) \(.new_samples) \(.status)\(if .unsure then "?"
		else "" end)") | sort | join("; ")')"
	diff_flips a b "${@:2}"
}

status_of() { # not a test
	kprofx-report "$@" &>/dev/null && echo 0 || echo $?
}

figures_are_absolute() {
	run a aa fast=1000 same=500
	run b bb same=500 fast=250
	equal '[["fast",1,0.25,-0.75,true],["same",0.5,0.5,0,false]]' \
		"$(query 'map([.symbol, .base, .new, .change, .significant])' --diff a -i b)"
	says '^1.000 s +0.250 s +-0.750 s +-75.0% +-0.8[0-9]+\.\.-0.6[0-9]+ +faster +drv +fast$' --diff a b
	says '^0 functions slower, 1 faster, 1 within noise' --diff a b
	says 'sampling noise only' --diff a b
	diff_is_sound a b
	diff_is_sound a b -s object
}

shares_and_ratios_on_request() {
	run a aa fast=3000 same=1000
	run b bb fast=1000 same=1000
	equal '[["fast",75,50,"percent"],["same",25,50,"percent"]]' \
		"$(query 'map([.symbol, .base, .new, .unit]) | sort' --diff a -i b --shares)"
	says ' 0.33 +0.[23][0-9]\.\.0.3[0-9] +faster +drv +fast$' --diff a b --ratios
	diff_is_sound a b --shares
}

clones_are_one_function() {
	run a aa global=10 global.cold@x.c=1 local.isra.0@x.c=20 thin.llvm.123=30 fat.lto_priv.0=40 \
		split@x.c=5 split.part.0.constprop.1@x.c=6 v1.2=7
	run b bb global=12 local.constprop.3@x.c=22 thin.llvm.987=33 fat@y.c=44 split@x.c=9 \
		split.cold.7@x.c=1 v1.2=8
	rows 'fat@y.c 40 44 both; global@x.c 11 12 both; local@x.c 20 22 both; split@x.c 11 10 both; thin 30 33 both; v1.2 7 8 both'
	rows 'global@x.c 11 12 both' --symbol global
}

one_side_may_lack_the_files() {
	run a aa probe@pci.c=10 other@pci.c=1
	run b bb other=2 probe.isra.0=20
	rows 'other@pci.c 1 2 both; probe@pci.c 10 20 both'
}

statics_of_one_name_stay_apart() {
	run a aa probe@pci.c=10 probe@usb.c=500 probe=3
	run b bb probe=4 probe@usb.c=501 probe.cold@usb.c=1 probe@pci.c=11
	rows 'probe 3 4 both; probe@pci.c 10 11 both; probe@usb.c 500 502 both'
	says ' drv +probe@usb.c$' --diff a b
	run a aa probe@pci.c=10
	run b bb probe@usb.c=20
	rows 'probe@pci.c 10 0 gone; probe@usb.c 0 20 new'
}

namesakes_without_files_go_by_place_or_are_pooled() {
	run a aa probe=10 probe=0
	run b aa probe=0 probe=20
	rows 'probe 0 20 both; probe 10 0 both'
	run a aa probe@pci.c=10/16 probe@usb.c=500/32
	run b bb pad=0 probe=11/16 probe=900/48
	rows 'probe@pci.c 10 11 both; probe@usb.c 500 900 both'
	run b bb probe=900/32 probe=11/16
	rows 'probe 510 911 both?'
	run b bb probe=900/32
	rows 'probe 510 900 both?'
	says 'cannot be told apart' --diff a b
	run a aa probe.lto_priv.0=10/16 probe.lto_priv.1=500/32
	run b bb probe.lto_priv.0=11/16 probe.lto_priv.1=501/32
	rows 'probe 10 11 both; probe 500 501 both'
}

overloads_stay_apart_and_hashes_do_not_count() {
	run a aa _ZN2io4copyEi=10 _ZN2io4copyEPc=20 _ZN3app3run17h0123456789abcdefE=30 \
		bpf_prog_0123456789abcdef_on_rx=40
	run b bb _ZN2io4copyEPc.cold=21 _ZN2io4copyEi=11 _ZN3app3run17hfedcba9876543210E=31 \
		bpf_prog_fedcba9876543210_on_rx=41
	rows 'app::run 30 31 both; bpf_prog_on_rx 40 41 both; io::copy 10 11 both; io::copy 20 21 both'
}

new_and_gone_rows() {
	run a aa kept=100 old=200
	run b bb kept=100 young=300
	rows 'kept 100 100 both; old 200 0 gone; young 0 300 new'
	rows 'old 200 0 gone; young 0 300 new' --symbol old,young
	says '\+0.300 s +new .* slower +drv +young$' --diff a b
	refuses 1 'did you mean young' kprofx-report --diff a b --symbol yuong
	run b bb kept=100 old=200 rare=2
	says '\+0.002 s +-0.* noise +drv +rare$' --diff a b
	OBJECT=name=other run b bb kept=100
	rows 'kept 0 100 new; kept 100 0 gone; old 200 0 gone'
}

a_program_is_followed_under_another_name() {
	OBJECT='kind=file name=app-old' run a aa main=1 parse=10 emit=20
	OBJECT='kind=file name=app-new' run b bb main=2 parse=11 emit=21
	rows 'emit 20 21 both; main 1 2 both; parse 10 11 both'
	says 'app-new is compared with app-old' --diff a b
	OBJECT='kind=file name=other' run b bb main=2 sort=11
	fails says 'is compared with' --diff a b
}

rates_may_differ() {
	run a aa work=1000
	PERIOD=250000 run b aa work=4000
	diff_holds '.[0] | .base == 1 and .new == 1 and (.significant | not)' a b
}

uneven_periods_widen_the_interval() {
	EVENT=name=cycles PERIOD=1 run a aa work=1000
	EVENT=name=cycles PERIOD=1 MORE='samples stack=1:0x1000 period=5000' run b aa work=1000
	diff_holds '.[0] | .change == 5000 and .unit == "events" and (.significant | not)' a b
}

events_must_be_the_same() {
	run a aa work=100
	EVENT=name=cycles run b aa work=100
	refuses 1 'a has cpu-clock, but b has cycles; record' kprofx-report --diff a b
	refuses 1 'but b has cycles' kprofx-report --diff a -i a -i b
	MORE=$'event name=cycles\nsamples event=2 stack=1:0x1000' run b aa work=100
	rows 'work 100 100 both'
	says 'new: cycles is left out' --diff a b
}

lost_samples_are_stated_and_prove_nothing() {
	MORE='loss reason=1 event=1 count=1000' run a aa work=1000
	run b aa work=2000
	says 'a: lost 1,000 samples' --diff a b
	diff_holds '.[0] | .change == 1 and (.significant | not)' a b
}

runs_are_averaged_and_their_variance_counts() {
	local i steady=(2000 2010 1990) restless=(1000 5000 3000)

	for i in 0 1 2; do
		run "a$i" aa "steady=${steady[i]}" "restless=${restless[i]}"
		run "b$i" bb "steady=$((steady[i] + 400))" "restless=$((restless[i] + 1000))"
	done
	equal '[["steady",2,2.4,true],["restless",3,4,false]]' \
		"$(query 'map([.symbol, .base, .new, .significant])' --diff a? -i b?)"
	cmp <(kprofx-report --diff a? -i b?) \
		<(kprofx-report --diff a0 -i b0 --diff a1 -i b1 --diff=a2 -i b2)
	says 'variance between runs' --diff a? -i b?
	fails says merged --diff a? -i b?
	refuses 2 'which side a1 is on' kprofx-report --diff a? b?
}

without_diff_inputs_merge_by_build_ID() {
	run a aa work=10
	run b aa work=20
	run c bb work=40
	equal '[40,30]' "$(query 'map(.self)' -i a -i b -i c)"
	says 'merged 3 captures by build ID' -i a -i b -i c
}

fail_above_gives_status_3() {
	run a aa work=2000 rest=20000 rare=2
	run b bb work=2600 rest=20000 rare=6
	equal 3 "$(status_of --diff a b --fail-above 20)"
	equal 3 "$(status_of --diff a b --fail-above ' 20 %' --format=json -s line)"
	equal 0 "$(status_of --diff a b --fail-above 31)"
	equal 0 "$(status_of --diff b a --fail-above 0)"
	equal 0 "$(status_of --diff a a --fail-above 0)"
	equal 0 "$(status_of --diff a b --fail-above 20 --percent-limit 50)"
	grep -q 'failed: work has 30.0% more cpu-clock' <(kprofx-report --diff a b --fail-above 20)
}

a_slowdown_spread_thinly_fails_by_the_total() {
	run a aa f{1..100}=20
	run b bb f{1..100}=30
	diff_holds 'all(.significant | not)' a b
	equal 3 "$(status_of --diff a b --fail-above 10)"
	says 'The total is slower, but no single function' --diff a b
	says '85 rows within noise left out' --diff a b
	equal 100 "$(kprofx-report --diff a b --percent-limit 0 | grep -c ' drv ')"
}

an_empty_side_is_compared_too() {
	EVENT='name=cpu-clock time=1 frequency=1000' run a aa
	run b aa work=3
	says 'base: the capture has no samples' --diff a b
	diff_holds '.[0].significant | not' a b
	says 'No significant change' --diff a a --shares -s block
}

a_full_capture_is_sound_by_every_key() {
	local key

	capture b 's/id=bb11/id=ff55/; s/samples n=20/samples n=90/'
	for key in object symbol line block; do
		diff_is_sound kprofx.data b -s "$key"
	done
}

wrong_calls_get_one_line() {
	refuses 2 "cannot compare by 'comm'" kprofx-report --diff kprofx.data -s comm
	refuses 2 'by line or by block' kprofx-report --diff kprofx.data -s line,block
	refuses 2 "'much' is not a percentage" kprofx-report --diff kprofx.data --fail-above much
	refuses 2 'use it with --diff' kprofx-report --fail-above 5
	refuses 2 'only once' kprofx-report --diff - -i -
	refuses 1 'cannot open absent' kprofx-report --diff absent
}

check_all
