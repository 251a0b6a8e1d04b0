# SPDX-License-Identifier: GPL-2.0
# Compares on the host the captures that the guests of two kernels left.

include ../lib/lib.mk
