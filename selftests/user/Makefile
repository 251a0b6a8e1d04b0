# SPDX-License-Identifier: GPL-2.0
# User-space profiles: with the perf sampler on the host, with the module in guests.

include ../lib/lib.mk
