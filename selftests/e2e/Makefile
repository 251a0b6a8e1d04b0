# SPDX-License-Identifier: GPL-2.0
# From insmod to the report, through the command line alone.

LINKED := judge
SHARED := truth.c

include ../lib/lib.mk
