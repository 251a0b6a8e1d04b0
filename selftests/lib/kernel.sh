# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For shell tests that load modules; source it after ktap.sh.

TEST_MODULES=$SELFTESTS/modules
KPROFX_KO=${KPROFX_KO:-$(dirname "$(command -v kprofx-rec)")/kprofx.ko}

# Skips the test unless it may load modules. The runner forbids that for the target "host".
require_module_loading() {
	[[ ${KPROFX_TARGET:-} != host ]] || ktap_skip_all "modules are not loaded on the host"
	((EUID == 0)) || ktap_skip_all "needs root"
	[[ -e /proc/modules ]] || ktap_skip_all "needs a kernel with module support"
}

# require_test_modules NAME...: skips the test unless they were built; unloads them at its end.
require_test_modules() {
	local name

	require_module_loading
	for name; do
		[[ -e $TEST_MODULES/$name.ko ]] || ktap_skip_all "$name.ko was not built"
	done
	ktap_defer rmmod "$@"
}

# Has kprofx.ko loaded for the test: the one beside the tools, or else an installed one.
require_kprofx() {
	require_module_loading
	[[ ! -d /sys/module/kprofx ]] || return 0
	if [[ -e $KPROFX_KO ]]; then
		insmod "$KPROFX_KO" || ktap_bail "cannot load kprofx.ko"
	else
		modprobe -q kprofx || ktap_skip_all "kprofx.ko was not built"
	fi
	ktap_defer rmmod kprofx
}

# sysctl_set NAME VALUE: until the test ends. NAME is a path under /proc/sys.
sysctl_set() {
	ktap_defer sysctl_write "$1" "$(<"/proc/sys/$1")"
	sysctl_write "$1" "$2" || ktap_bail "cannot set $1 to $2"
}

sysctl_write() {
	echo "$2" >"/proc/sys/$1"
}

# Interrupts of an emulated PMU are so slow that the kernel would throttle every event for good.
throttling_prevent() {
	[[ $(</proc/sys/kernel/perf_cpu_time_max_percent) != 0 ]] || return 0
	sysctl_set kernel/perf_event_max_sample_rate 100000
	sysctl_set kernel/perf_cpu_time_max_percent 0
}

# test_module_load NAME [PARAMETER...]
test_module_load() {
	insmod "$TEST_MODULES/$1.ko" "${@:2}"
}
