# SPDX-License-Identifier: GPL-2.0
# Tests of libkprofx.a that need neither privilege nor a guest.

include ../lib/lib.mk
