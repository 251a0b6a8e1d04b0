# SPDX-License-Identifier: GPL-2.0
# The kselftests. docs/testing.md explains them.
#
#   make install [INSTALL_PATH=DIR]   build a tree that DIR/run.sh or the kernel's runner can run
#   make run_tests [TESTS=PATTERN]    build that tree and run it on this machine
#
# TARGETS names collections; WHERE keeps those that run in one place (host, guest or cross).

include lib/paths.mk

COLLECTIONS := $(patsubst %/settings,%,$(wildcard */settings))
TARGETS ?= $(COLLECTIONS)

runs_in = $(patsubst %/settings,%,$(shell grep -lE '^where=.*$(1)' */settings))
SELECTED := $(filter $(TARGETS),$(call runs_in,$(WHERE)))
ifneq ($(filter-out $(COLLECTIONS),$(TARGETS)),)
$(error no collection named $(filter-out $(COLLECTIONS),$(TARGETS)); choose from $(COLLECTIONS))
endif

# Test modules are of use only where they may be loaded.
KDIR ?= /lib/modules/$(shell uname -r)/build
ifeq ($(filter host cross,$(WHERE)),)
MODULES := $(if $(filter $(SELECTED),$(call runs_in,guest)),modules)
endif

SUBMAKE = $(MAKE) --no-print-directory O=$(BUILD) INSTALL_PATH=$(INSTALL_DIR)

install: $(SELECTED) $(MODULES)
	@mkdir -p $(INSTALL_DIR)/lib
	@cp -p lib/*.sh lib/*.awk $(INSTALL_DIR)/lib/
	@mv $(INSTALL_DIR)/lib/run.sh $(INSTALL_DIR)/
ifneq ($(WHERE),guest) # a guest has them on its PATH
	@mkdir -p $(INSTALL_DIR)/bin
	@find $(BUILD)/ -maxdepth 2 \( -path "$(BUILD)/bin/*" -o -path $(BUILD)/kprofx.ko \) \
		-exec cp -pu -t $(INSTALL_DIR)/bin {} +
endif
	@cat /dev/null $(SELECTED:%=$(OBJ_DIR)/%/tests.list) >$(INSTALL_DIR)/targets.txt
	@cut -d' ' -f1 $(INSTALL_DIR)/targets.txt >$(INSTALL_DIR)/kselftest-list.txt

run_tests: install
	@$(INSTALL_DIR)/run.sh $(foreach pattern,$(TESTS),'$(pattern)')

tools:
	@$(MAKE) --no-print-directory -C $(TOP) tools O=$(BUILD)

$(SELECTED): tools
	+@$(SUBMAKE) -C $@ install

modules:
ifneq ($(wildcard $(KDIR)/Makefile),)
ifneq ($(WHERE),guest)
	@$(MAKE) --no-print-directory -C $(TOP) module O=$(BUILD) KDIR=$(KDIR)
endif
	+@$(SUBMAKE) -C $@ KDIR=$(KDIR) install
else
	@echo "No kernel headers in $(KDIR): tests that need test modules will skip."
endif

clean:
	rm -rf $(OBJ_DIR) $(BUILD)/selftests

.PHONY: install run_tests tools modules clean $(COLLECTIONS)
