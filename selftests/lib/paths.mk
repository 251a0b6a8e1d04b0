# SPDX-License-Identifier: GPL-2.0
# Where the selftests are built and installed. Relative paths start at the top of the project.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/../..)
from_top = $(abspath $(if $(filter /%,$(1)),,$(TOP)/)$(1))

BUILD := $(call from_top,$(or $(O),build))
OBJ_DIR := $(BUILD)/selftests-obj
INSTALL_DIR := $(call from_top,$(or $(INSTALL_PATH),$(BUILD)/selftests))
