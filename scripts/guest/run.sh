# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Runs one command in a guest and judges what came of it.

STATUS_SILENCE=122
STATUS_SPLAT=123
STATUS_TIMEOUT=124

SPLAT_PATTERN='WARNING: (CPU|at|possible|suspicious|inconsistent|.*, CPU#)|\[ cut here \]|\<BUG:|kernel BUG|Oops|'
SPLAT_PATTERN+='Internal error:|Kernel panic|soft lockup|hard LOCKUP|detected (expedited )?stall|blocked for more than'
# Bad page, oops, warning and soft lockup: these show even on a muted console.
SPLAT_TAINTS=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

# Guest time passes while a busy host keeps QEMU waiting, so the watchdogs get
# two minutes and the checks of one timer against another are off.
KERNEL_ARGS='loglevel=5 panic=-1 oops=panic softlockup_panic=1 watchdog_thresh=60'
KERNEL_ARGS+=' rcupdate.rcu_cpu_stall_timeout=120 no_timer_check tsc=nowatchdog'
# Page-table isolation makes the emulator flush its TLB on every system call.
KERNEL_ARGS+=' pti=off'

# Adds the files $3... of directory $2 to the job, as directory $1 of the guest.
job_add() {
	local destination=$1 source=$2
	shift 2

	tar -rf "$run/job.tar" --format=gnu --owner=0 --group=0 -C "$source" \
		--transform "s|^|$destination/|S" "$@"
}

# job_pack CMD...: everything that differs from run to run, as one archive.
job_pack() (
	local tool

	umask 022
	printf '%s\0' "$@" >"$run/argv"
	job_add job "$run" argv
	job_add job "$parts" init fstab
	mkdir "$run/empty"
	job_add work "${dir:-$run/empty}" .

	[[ ! $dkms ]] || return 0
	out_lock
	for tool in kprofx-rec kprofx-report; do
		[[ ! -f $out/$tool ]] || job_add usr/local/bin "$out" "$tool"
	done
	[[ ! -f $out/kprofx.ko ]] || job_add "usr/lib/modules/$(<"$kernel/release")/extra" "$out" kprofx.ko
	[[ ! -d $out/selftests ]] || job_add selftests "$out/selftests" .
)

# Sets $qemu to the emulator's command line, to be run in $run.
qemu_describe() {
	local port

	qemu=("qemu-system-$cpu_arch" "${machine[@]}" -smp "$cpus" -m 2G
		-nodefaults -no-user-config -display none -no-reboot -serial file:console
		-kernel "$kernel/vmlinuz" -initrd "$disk/initrd"
		-append "console=$console $KERNEL_ARGS $append"
		-drive "if=none,id=root,format=raw,snapshot=on,file=${disk//,/,,}/root.img"
		-drive 'if=none,id=job,format=raw,readonly=on,file=job.tar'
		-device "virtio-blk-$bus,drive=root,serial=root"
		-device "virtio-blk-$bus,drive=job,serial=job"
		# Without ioeventfd a write has reached its file when the guest goes on.
		-device "virtio-serial-$bus,ioeventfd=off,max_ports=5")
	for port in stdout stderr files verdict; do
		qemu+=(-chardev "file,id=$port,path=$port" -device "virtserialport,chardev=$port,name=$port")
	done
	[[ ! $icount ]] || qemu+=(-icount 'shift=0,sleep=off')
	if [[ $kvm ]]; then
		qemu+=(-accel kvm -cpu host)
	elif [[ $target == x86_64-* ]]; then
		# With a thread for each CPU, QEMU can keep a stale copy of code that the kernel is
		# patching, and the guest dies of an int3 that is no longer there.
		qemu+=(-accel 'tcg,thread=single')
	fi
}

# Runs the guest to its end, streaming its output. Sets $qemu_status.
guest_boot() {
	local tied=(setpriv --pdeathsig KILL)

	qemu_describe
	touch "$run"/{console,stdout,stderr,verdict}
	TMPDIR=$run "${tied[@]}" env -C "$run" timeout --foreground -k 5 "$timeout" \
		"${tied[@]}" "${qemu[@]}" </dev/null >"$run/qemu.log" 2>&1 &
	qemu_pid=$!
	tail -c +1 -f -s 0.1 --pid "$qemu_pid" "$run/stdout" &
	tail -c +1 -f -s 0.1 --pid "$qemu_pid" "$run/stderr" >&2 &
	qemu_status=0
	wait "$qemu_pid" || qemu_status=$?
	qemu_pid=
	wait
}

guest_fail() {
	tail -n 200 "$run/console" | tr -d '\r' >&2
	say "$target: $2"
	exit "$1"
}

# Brings the files back and exits with the command's status, or the guest's.
guest_judge() {
	local status='' taints=0

	if [[ -s $run/verdict ]]; then
		read -r status taints <"$run/verdict"
		[[ ! $dir ]] || tar -xf "$run/files" -C "$dir" --no-same-owner --warning=no-timestamp
	fi
	if grep -Eaq "$SPLAT_PATTERN" "$run/console" || ((taints & SPLAT_TAINTS)); then
		guest_fail "$STATUS_SPLAT" "the kernel warned, crashed or stalled; its console is above"
	fi
	case $qemu_status in
	0) ;;
	124) guest_fail "$STATUS_TIMEOUT" "timed out after $timeout s; --timeout allows more" ;;
	*) die "QEMU failed with status $qemu_status: $(<"$run/qemu.log")" ;;
	esac
	[[ $status ]] || guest_fail "$STATUS_SILENCE" "the guest stopped without a verdict; its console is above"
	exit "$status"
}

run_cleanup() {
	[[ ! $qemu_pid ]] || kill "$qemu_pid" 2>/dev/null || true
	rm -rf "$run"
}

# guest_run CMD...
guest_run() {
	"${dkms:+dkms_}disk_get"
	qemu_pid=
	run=$(mktemp -d --tmpdir kprofx-vm.XXXXXX)
	trap run_cleanup EXIT
	job_pack "$@"
	guest_boot
	guest_judge
}
