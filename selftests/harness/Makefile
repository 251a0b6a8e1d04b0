# SPDX-License-Identifier: GPL-2.0
# Tests of the test machinery itself.

include ../lib/lib.mk
