# SPDX-License-Identifier: GPL-2.0
# The perf sampler and perf.data, against the kernel and the perf that are at hand.

include ../lib/lib.mk

$(OUT)/work: HELPER_CFLAGS += -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-shrink-wrap -Wl,--build-id
