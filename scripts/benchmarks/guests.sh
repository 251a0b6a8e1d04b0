# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What recording with kprofx.ko costs, in guests whose clock counts instructions.

for target in x86_64-6.1 arm64-6.1; do
	mkdir -p "$WORK/$target"
	cp "$SOURCES/guest-cost" "$WORK/$target"
	scripts/vm build $target &>"$WORK/errors" || die "the build failed: $(tail -n 1 "$WORK/errors")"
	scripts/vm run $target --no-build --icount --timeout 3600 --dir "$WORK/$target" -- \
		./guest-cost >"$WORK/$target/figures"
	{
		read -r _ perf_start ours_start
		read -r _ perf_sample ours_sample floor
		read -r _ perf_period ours_period
	} <"$WORK/$target/figures"

	heading "$target guest"
	row "instructions to record 'true' on all CPUs" M "$perf_start" "$ours_start" 4
	row "instructions a sample, above the timer's $floor" "" "$perf_sample" "$ours_sample" \
		"$([[ $target == arm64* ]] && echo 2 || echo 1.25)"
	row "shortest period without loss, 256 KiB ring" us "$perf_period" "$ours_period" 1
done
