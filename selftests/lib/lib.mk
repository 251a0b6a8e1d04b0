# SPDX-License-Identifier: GPL-2.0
# Rules for one collection. Its Makefile includes this file, and may set before that:
#
#   SHARED   C files that are linked into every test and every LINKED helper
#   LINKED   helper programs that are built like tests, with libkprofx.a
#   CUSTOM   files that the collection's own rules, after the include, make in $(OUT)
#   SOURCES  files that only those rules use
#
# NAME_test.c and NAME_test.sh are tests. Any other NAME.c is a helper program, built without
# sanitizers so that it can be profiled. All else but headers is installed as it is.

include $(dir $(lastword $(MAKEFILE_LIST)))paths.mk
include $(TOP)/user/flags.mk

COLLECTION := $(notdir $(CURDIR))
OUT := $(OBJ_DIR)/$(COLLECTION)

TEST_SOURCES := $(sort $(wildcard *_test.c *_test.sh))
LINKED_PROGRAMS := $(addprefix $(OUT)/,$(basename $(filter %.c,$(TEST_SOURCES))) $(LINKED))
HELPER_PROGRAMS := $(filter-out $(LINKED_PROGRAMS) $(CUSTOM:%=$(OUT)/%), \
	$(patsubst %.c,$(OUT)/%,$(filter-out $(SHARED) $(SOURCES),$(wildcard *.c))))
BUILT := $(LINKED_PROGRAMS) $(HELPER_PROGRAMS) $(CUSTOM:%=$(OUT)/%)
COPIED := $(filter-out Makefile %.c %.h $(SOURCES),$(wildcard *))

HELPER_CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -pthread -I$(TOP) \
	$(if $(WERROR),-Werror)

install: $(BUILT) | $(OUT)
	@rm -rf $(INSTALL_DIR)/$(COLLECTION)
	@mkdir -p $(INSTALL_DIR)/$(COLLECTION)
	@cp -pRL $(BUILT) $(COPIED) $(INSTALL_DIR)/$(COLLECTION)/
	@chmod -f +x $(INSTALL_DIR)/$(COLLECTION)/*_test.sh || true
	@awk -f ../lib/targets.awk -v collection=$(COLLECTION) $(TEST_SOURCES) /dev/null \
		>$(OUT)/tests.list

$(OUT):
	@mkdir -p $@

$(OUT)/%.o: %.c | $(OUT)
	@echo "  CC      $(COLLECTION)/$<"
	@$(CC) $(KPROFX_CFLAGS) $(CFLAGS) -I$(TOP)/selftests -I$(TOP)/selftests/lib -MMD -MP -c -o $@ $<

$(LINKED_PROGRAMS): $(OUT)/%: $(OUT)/%.o $(SHARED:%.c=$(OUT)/%.o) $(BUILD)/libkprofx.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(KPROFX_LDLIBS)

$(HELPER_PROGRAMS): $(OUT)/%: %.c | $(OUT)
	@echo "  CC      $(COLLECTION)/$<"
	@$(CC) $(HELPER_CFLAGS) -MMD -MP -o $@ $<

-include $(wildcard $(OUT)/*.d)

.DEFAULT_GOAL := install
.DELETE_ON_ERROR:
.PHONY: install
