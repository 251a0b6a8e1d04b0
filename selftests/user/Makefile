# SPDX-License-Identifier: GPL-2.0
# User-space profiles: with the perf sampler on the host, with the module in guests.

TWINS := one two one-plain two-plain libone.so libtwo.so
RELAYS := by_eh_frame by_debug_frame by_record by_nothing
IS_X86 := $(filter x86_64-%,$(shell $(CC) -dumpmachine))

LINKED := stacks snapshot
CUSTOM := $(TWINS) mixed looping generate sources levels-O1 levels-O2 $(if $(IS_X86),narrow)
SOURCES := twin.c relay.c mixed.c looping.c generate.c narrow.c levels.c

include ../lib/lib.mk

NO_EH_FRAME := -fno-asynchronous-unwind-tables -fno-unwind-tables
BUILD_PROGRAM = @echo "  CC      user/$(@F)"; $(CC) $(HELPER_CFLAGS) $(VARIANT) -o $@ $(filter %.c %.o,$^)

$(OUT)/one $(OUT)/two: VARIANT = -no-pie -Wl,--build-id -DNAME=$(@F)
$(OUT)/%-plain: VARIANT = -no-pie -Wl,--build-id=none -DNAME=$(@F:-plain=)
$(OUT)/lib%.so: VARIANT = -shared -fPIC -fno-semantic-interposition -DNAME=$(@F:lib%.so=%)
$(TWINS:%=$(OUT)/%): twin.c spin.h | $(OUT)
	$(BUILD_PROGRAM)

$(OUT)/by_eh_frame.o: TABLES = -fasynchronous-unwind-tables -g0
$(OUT)/by_debug_frame.o: TABLES = $(NO_EH_FRAME)
$(OUT)/by_record.o: TABLES = $(NO_EH_FRAME) -g0 -fno-omit-frame-pointer
$(OUT)/by_nothing.o: TABLES = $(NO_EH_FRAME) -g0 -fomit-frame-pointer
$(RELAYS:%=$(OUT)/%.o): relay.c spin.h | $(OUT)
	@$(CC) $(HELPER_CFLAGS) $(TABLES) -DNAME=$(@F:.o=) -c -o $@ $<

$(OUT)/mixed: $(RELAYS:%=$(OUT)/%.o)
$(OUT)/looping $(OUT)/generate: VARIANT = -fno-omit-frame-pointer
$(OUT)/narrow: VARIANT = -m32 -nostdlib -static -fno-pie
$(addprefix $(OUT)/,mixed looping generate narrow): $(OUT)/%: %.c spin.h | $(OUT)
	$(BUILD_PROGRAM)

$(OUT)/levels-O%: VARIANT = -O$*
$(OUT)/levels-O%: levels.c | $(OUT)
	$(BUILD_PROGRAM)

# For the test that builds with each linker and debug format.
$(OUT)/sources: twin.c spin.h | $(OUT)
	@mkdir -p $@ && cp $^ $@/ && touch $@
