# SPDX-License-Identifier: GPL-2.0
# Builds the tools and the module into $(O). Kbuild describes the module itself.

O ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build

all: tools module

# These install what is missing first, so they must not need the libraries yet.
check check-packages demo:
	@scripts/$@

clean:
	rm -rf $(O)

.PHONY: all tools module check check-packages demo clean print-cflags

ifneq ($(filter-out check check-packages demo clean,$(or $(MAKECMDGOALS),all)),)
include user/flags.mk
endif

objects = $(patsubst %.c,$(O)/obj/%.o,$(1))

CLI_SOURCES := $(wildcard user/cli/*.c)
CLI_SHARED := $(filter-out user/cli/rec% user/cli/report%,$(CLI_SOURCES))
LIB_SOURCES := $(filter-out $(CLI_SOURCES),$(wildcard user/*/*.c))
# Views register themselves, so nothing would pull them out of the archive.
VIEW_SOURCES := $(wildcard user/view/*.c user/export/*.c)
PROGRAMS := $(patsubst user/cli/%.c,$(O)/bin/kprofx-%,$(wildcard user/cli/rec.c user/cli/report.c))
PPROF := $(O)/generated/pprof.pb-c
PROTOC_C ?= protoc-c

tools: $(O)/libkprofx.a $(PROGRAMS)

$(O)/bin/kprofx-rec: $(call objects,$(wildcard user/cli/rec*.c))
$(O)/bin/kprofx-report: $(call objects,$(wildcard user/cli/report*.c) $(VIEW_SOURCES))
$(O)/bin/synthetic: $(call objects,scripts/benchmarks/synthetic.c)
$(PROGRAMS) $(O)/bin/synthetic: $(call objects,$(CLI_SHARED)) $(O)/libkprofx.a
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(O)/libkprofx.a $(KPROFX_LDLIBS)

$(O)/libkprofx.a: $(call objects,$(LIB_SOURCES)) $(PPROF).o
	@rm -f $@
	@$(AR) qcs $@ $^

$(O)/obj/%.o: %.c user/flags.mk VERSION
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(KPROFX_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT '$$(O)/obj/$*.o' -c -o $@ $<

# The assembler reads these, so the compiler's lists of dependencies lack them.
$(call objects,user/export/html.c user/export/svg.c): $(wildcard user/export/page/*)

$(PPROF).c $(PPROF).h &: user/export/pprof.proto
	@mkdir -p $(@D)
	@$(PROTOC_C) --proto_path=$(<D) --c_out=$(@D) $<

$(PPROF).o: $(PPROF).c user/flags.mk
	@$(CC) $(KPROFX_CFLAGS) $(CPPFLAGS) $(CFLAGS) -w -c -o $@ $<

PPROF_USERS := $(call objects,$(wildcard user/export/pprof*.c)) print-cflags
$(PPROF_USERS): $(PPROF).h
$(PPROF_USERS): KPROFX_CFLAGS += -isystem $(dir $(PPROF))

-include $(wildcard $(O)/obj/*/*/*.d)

# Kbuild writes beside the sources, so it gets a tree of links to them.
module:
ifeq ($(wildcard $(KDIR)/Makefile),)
	@echo "kprofx.ko is not built: no kernel headers in $(KDIR);" \
		"install linux-headers-$$(uname -r) or set KDIR"
else
	@mkdir -p $(O)/module
	@cp -rsf $(abspath Kbuild VERSION kmod uapi) $(O)/module
	@$(MAKE) -C $(KDIR) M=$(abspath $(O)/module) O= modules
	@cp $(O)/module/kprofx.ko $(O)/kprofx.ko
endif

print-cflags:
	@echo $(KPROFX_CFLAGS)

include scripts/packaging/install.mk
