#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --resolve on addresses that change hands. selftests/symbols has the tests that need files.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/ktap.sh"

"$HERE/make_capture" >kprofx.data <<'END' || ktap_bail "cannot make the capture"
recording arch=x86_64 start=10000000000
event name=cpu-clock time=1
thread comm=one pid=100 process=1
object name=first id=aa00aa00aa00aa00 base=0x9000 since=11000000000 live=12000000000 until=13000000000
section name=.text address=0x9000 size=0x100
section name=.init.text address=0xa000 size=0x100 init=1
symbol name=first_work address=0x9000
symbol name=first_init address=0xa000
object name=second id=bb base=0x9000 since=14000000000 live=14500000000
section name=.text address=0x9000 size=0x100
symbol name=add address=0x9000
object name=third id=cc base=0xa000 since=12500000000 live=12600000000
section name=.text address=0xa000 size=0x100
symbol name=third_work address=0xa000
object kind=file name=tool id=dd
section name=.text address=0x1000 size=0x1000
symbol name=_ZN2io4copyEi address=0x1100
mapping process=1 bias=0x550000 start=0x551000 size=0x1000
object name=old id=ee base=0xb000 found=1 since=10010000000
section name=.text address=0xb000 size=0x100
section name=.init.text address=0x9000 size=0x100 init=1
symbol name=old_init address=0x9000
samples stack=1:0x9010 time=12100000000
samples stack=2:0x9010 time=15000000000
samples stack=4:0x1104
end
END

# owners EXPECTED ARGUMENT...
owners() {
	equal "$1" "$(kprofx-report --format=json --resolve "${@:2}" | jq -r '"\(.object):\(.symbol)"' | xargs)"
}

# pasted EXPECTED LINE: it gives these answers, and no complaint.
pasted() {
	kprofx-report --format=json --resolve <<<"$2" >rows
	equal "$1" "$(jq -r '"\(.symbol)+\(.offset)"' rows | uniq | xargs)"
}

text_tells_when() {
	kprofx-report --resolve 9010 | tee text
	grep -x '9010: 2 owners' text
	grep -E 'from 1\.0+ s to 3\.0+ s' text
	grep -E 'from 4\.0+ s on' text
}

ktap_check "M5 every owner is listed, in order" owners "first:first_work second:add" 9010
ktap_check "M5 --time picks the first" owners first:first_work 9010 --time 2
ktap_check "M5 --time picks the second" owners second:add 9010 --time 4
ktap_check "M5 between them there is none" owners null:null 9010 --time 3.5
ktap_check "M5 a range takes both" owners "first:first_work second:add" 9010 --time 2,5
ktap_check "M5 init code while it is there" owners first:first_init a010 --time 1.5
ktap_check "M5 init memory that was reused" owners third:third_work a010 --time 2.7
ktap_check "M5 init code that was freed before the recording" owners null:null 9010 --time 0
ktap_check "M5 such code keeps its place in its section" owners old:old_init old:.init.text+0x10
ktap_check "--object picks an owner" owners second:add 9010 --object second
ktap_check "a name that looks like a number" owners second:add add
ktap_check "an address in a process" owners tool:io::copy 551104
ktap_check "a program's vma" owners tool:io::copy 0x1104
ktap_check "a C++ name" owners tool:io::copy 'io::copy(int)+0x4'
ktap_check "a line of perf script" pasted first_work+0x10 ' first_work+0x10 ([kernel.kallsyms])'
ktap_check "a line of nm" pasted io::copy+0x0 '0000000000001100 T io::copy(int)'
ktap_check "an oops without symbols" pasted io::copy+0x4 'RIP: 0033:0x551104'
ktap_check "a label of objdump" pasted first_work+0x0 '<first_work>:'
ktap_check "a debugger's offset" pasted first_work+0x10 'first_work + 16'
ktap_check "a trace with the build ID" pasted first_work+0x10 \
	"first_work+0x10/0x100 [first aa00aa00aa00aa00$(printf %024d 0)]"
ktap_check "a trace of another build is refused" refuses 1 'first@bb00' \
	kprofx-report --resolve "first_work+0x10/0x100 [first bb00aa00aa00aa00$(printf %024d 0)]"
ktap_check "text tells when" text_tells_when
ktap_done
