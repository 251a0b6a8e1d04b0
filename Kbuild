# SPDX-License-Identifier: GPL-2.0
# KPROFX_PROTOCOL=N builds a module that claims another protocol, for tests.

# Builds outside the source tree reach this file through a link.
kprofx_top := $(dir $(realpath $(src)/Kbuild))

ifeq ($(wildcard $(kprofx_top)kmod/arch/$(SRCARCH).c),)
$(error kprofx.ko does not support $(SRCARCH); run "make tools" and record with --sampler=perf)
endif

obj-m := kprofx.o
kprofx-y := $(addprefix kmod/,main.o access.o netlink.o start.o dump.o recording.o doorbell.o counter.o \
	sample.o ring.o layout.o load.o image.o lookup.o arch/$(SRCARCH).o)

ccflags-y := -I$(src) -I$(src)/kmod -DKPROFX_VERSION=\"$(file < $(kprofx_top)VERSION)\"
ccflags-y += $(if $(KPROFX_PROTOCOL),-DKPROFX_PROTOCOL=$(KPROFX_PROTOCOL))

include $(kprofx_top)kmod/compat/probes.mk
