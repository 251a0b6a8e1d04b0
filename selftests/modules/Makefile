# SPDX-License-Identifier: GPL-2.0
# Builds the test modules. Kbuild writes beside its sources, so it is given links to them.

include ../lib/paths.mk

TREE := $(OBJ_DIR)/modules
OUT := $(TREE)/selftests/modules
SOURCES := Kbuild $(wildcard *.c *.h *.S)

# O, CC and the like are meant for user code; Kbuild gives them other meanings.
MAKEOVERRIDES :=
unexport O CC CFLAGS LDFLAGS INSTALL_PATH
KBUILD_ARGUMENTS := $(if $(ARCH),ARCH=$(ARCH)) $(if $(CROSS_COMPILE),CROSS_COMPILE=$(CROSS_COMPILE))

install:
	@mkdir -p $(OUT)
	@find $(OUT) -xtype l -delete
	@ln -sfn $(TOP)/uapi $(TREE)/uapi
	@ln -sf $(abspath $(SOURCES)) $(OUT)/
	@$(MAKE) -C $(KDIR) M=$(OUT) $(KBUILD_ARGUMENTS) modules
	@rm -rf $(INSTALL_DIR)/modules
	@mkdir -p $(INSTALL_DIR)/modules
	@sed 's/\.k\?o$$/.ko/' $(OUT)/modules.order | \
		(cd $(OUT) && xargs -r cp -p -t $(INSTALL_DIR)/modules)
	@$(CROSS_COMPILE)objcopy --change-section-address .text=0x1240 $(OUT)/kpx_two.ko \
		$(INSTALL_DIR)/modules/kpx_two-shifted.ko
	@$(CROSS_COMPILE)objcopy --strip-unneeded $(OUT)/kpx_one.ko \
		$(INSTALL_DIR)/modules/kpx_one-stripped.ko
	+@$(MAKE) --no-print-directory -C rebuilt O=$(BUILD) INSTALL_PATH=$(INSTALL_DIR) KDIR=$(KDIR)

.PHONY: install
