# SPDX-License-Identifier: GPL-2.0
# Command-line tests of kprofx-report.

include ../lib/lib.mk
