# SPDX-License-Identifier: GPL-2.0
# Tests of the test machinery itself.

CUSTOM := project

include ../lib/lib.mk

# Tells the installed tests where the scripts under test are.
$(OUT)/project: | $(OUT)
	@echo $(TOP) >$@
