# SPDX-License-Identifier: GPL-2.0
# From insmod to the report, through the command line alone.

include ../lib/lib.mk
