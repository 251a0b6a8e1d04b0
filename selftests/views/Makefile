# SPDX-License-Identifier: GPL-2.0
# Command-line tests of kprofx-report.

LINKED := make_capture

include ../lib/lib.mk
