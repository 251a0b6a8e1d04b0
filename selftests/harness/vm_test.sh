#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/vm passes on what a guest's command did, and fails when the guest does.
# targets: host
# shellcheck disable=SC2016 # The guest's shell expands these.
. "$(dirname "$0")/../lib/ktap.sh"

TARGET=x86_64-6.1
vm=$(<"$HERE/project")/scripts/vm
[[ -x $vm ]] || ktap_skip_all "needs the source tree"
command -v qemu-system-x86_64 >/dev/null || ktap_skip_all "needs QEMU: run scripts/deps"

# guest [OPTION]... -- CMD...: leaves the run's results in stdout, stderr and $run_status.
guest() {
	run_status=0
	"$vm" run "$TARGET" --no-build "$@" >stdout 2>stderr || run_status=$?
}

# ends_with STATUS PATTERN: of the last run, and of what it showed on standard error.
ends_with() {
	cat stderr
	equal "$1" "$run_status"
	grep -Eq -- "$2" stderr
}

splat_module_build() {
	mkdir module
	echo 'obj-m := splat.o' >module/Kbuild
	cat >module/splat.c <<-'EOF'
		#include <linux/module.h>

		static bool oops;
		module_param(oops, bool, 0);

		static int __init splat_init(void)
		{
			BUG_ON(oops);
			WARN_ON(1);
			return 0;
		}
		module_init(splat_init);
		MODULE_LICENSE("GPL");
	EOF
	env -u MAKEFLAGS make -s -C "$("$vm" path "$TARGET" kdir)" M="$PWD/module" modules
}

files_come_back() {
	cmp random "$dir/copy of -it"
	equal changed "$(<"$dir/sub/old")"
	equal sub/old "$(readlink "$dir/link")"
	equal $'copy of -it\nlink\nrandom\nsub' "$(LC_ALL=C ls -A "$dir")"
}

qemu_is_gone() {
	fails pgrep -f "qemu-system.* $1"
}

killed_script_takes_qemu() {
	local mark=vm_test_$$ script

	TMPDIR=$SCRATCH "$vm" run "$TARGET" --no-build --append "$mark" -- sleep infinity &
	script=$!
	wait_until pgrep -f "^qemu-system.* $mark"
	kill -KILL "$script"
	wait_until qemu_is_gone "$mark"
}

wrong_calls_are_refused() {
	refuses 2 "no target 'vax'.*$TARGET" "$vm" run vax -- true
	refuses 2 "needs a command" "$vm" run "$TARGET" --
	refuses 2 "not a directory" "$vm" run "$TARGET" --dir missing -- true
	refuses 2 "number of seconds" "$vm" run "$TARGET" --timeout soon -- true
	refuses 2 "cannot build 'all'" "$vm" build "$TARGET" all
}

ktap_plan 12
splat_module_build >&2 || ktap_bail "cannot build a module for $TARGET"

dir='a dir, with|signs'
odd=('' 'two  words' $'new\nline' "'\"\\" '$(reboot) *' --dir $'\xff')
mkdir -p "$dir/sub"
head -c 3000000 /dev/urandom | tee random >"$dir/random"
echo old >"$dir/sub/old"
guest --dir "$dir" -- bash -c 'cat random; printf "%s\0" "$@" >/dev/stderr
	cp random "copy of -it"; echo changed >sub/old; ln -s sub/old link
	sleep infinity & exit 37' - "${odd[@]}"
ktap_equal "the command's status is passed on, though it left a process" 37 "$run_status"
ktap_check "standard output is binary-clean" cmp random stdout
ktap_check "odd arguments survive, and standard error holds nothing else" \
	cmp <(printf '%s\0' "${odd[@]}") stderr
ktap_check "new and changed files come back" files_come_back

guest --dir module -- bash -c 'dmesg -n 1; insmod splat.ko'
ktap_check "a WARN fails the run, even on a muted console" ends_with 123 "kernel warned"

guest --dir module -- insmod splat.ko oops=1
ktap_check "an oops fails the run and is shown" ends_with 123 "RIP: .*splat_init"

guest -- bash -c 'echo "<3>rcu: INFO: rcu_preempt self-detected stall on CPU" >/dev/kmsg'
ktap_check "a stall, which leaves no taint, fails the run" ends_with 123 "self-detected stall"

guest -- bash -c 'busybox poweroff -nf'
ktap_check "a silent power-off fails the run" ends_with 122 "without a verdict"

guest --timeout 1 -- sleep infinity
ktap_check "a timeout fails the run" ends_with 124 "timed out after 1 s"

guest -- no-such-command
ktap_check "a missing command fails the run" ends_with 127 "no-such-command"

ktap_check "QEMU ends when the script is killed" killed_script_takes_qemu
ktap_check "wrong calls get one line" wrong_calls_are_refused
ktap_done
