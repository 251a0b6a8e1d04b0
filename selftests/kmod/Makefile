# SPDX-License-Identifier: GPL-2.0
# Tests of kprofx.ko through its netlink family.

include ../lib/lib.mk
