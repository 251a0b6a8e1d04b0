# SPDX-License-Identifier: GPL-2.0
# Tests of `make install` and of what it installs, from a copy of the project's sources.

CUSTOM := source.tar

include ../lib/lib.mk

$(OUT)/source.tar: FORCE | $(OUT)
	@cd $(TOP) && tar -cf $@ Makefile Kbuild VERSION COPYING $(notdir $(wildcard $(TOP)/*.md)) \
		docs kmod scripts uapi user

.PHONY: FORCE
