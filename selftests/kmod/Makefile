# SPDX-License-Identifier: GPL-2.0
# Tests of kprofx.ko through its netlink family.

SHARED := harness.c

include ../lib/lib.mk

$(OUT)/chain_test.o: KPROFX_CFLAGS += -fno-omit-frame-pointer \
	$(if $(filter s390%,$(shell $(CC) -dumpmachine)),-mbackchain)
