# SPDX-License-Identifier: GPL-2.0
# Compiler flags and libraries of the user-space code, shared with selftests/.

KPROFX_TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
KPROFX_VERSION := $(file < $(KPROFX_TOP)/VERSION)

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
# LLVM is loaded at run time, so only its headers are needed, and any architecture's will do.
LLVM_INCLUDE ?= $(lastword $(sort $(wildcard /usr/lib/llvm-*/include)))

KPROFX_PACKAGES := libmnl libkmod libdw libelf libzstd liblzma zlib json-c libprotobuf-c ncursesw

KPROFX_WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wno-unused-parameter -Wno-missing-field-initializers \
	$(if $(WERROR),-Werror)
KPROFX_SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined \
	-fno-sanitize-recover=all -fno-omit-frame-pointer)

KPROFX_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DKPROFX_VERSION=\"$(KPROFX_VERSION)\" -pthread \
	-fno-strict-aliasing -I$(KPROFX_TOP)/user -I$(KPROFX_TOP) \
	$(addprefix -idirafter ,$(LLVM_INCLUDE)) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(KPROFX_PACKAGES))) \
	$(KPROFX_WARNINGS) $(KPROFX_SANITIZERS)

# --as-needed leaves each program with only the libraries that it calls.
KPROFX_LDLIBS := -pthread $(KPROFX_SANITIZERS) -Wl,--as-needed \
	$(shell $(PKG_CONFIG) --libs $(KPROFX_PACKAGES)) -liberty -lpfm -lresolv -lm
