# SPDX-License-Identifier: GPL-2.0
# Builds kpx_pace twice: as it is, and after slower.sed. Both name /run/kpx_pace.c as their source,
# so that a test can put either version there, or neither.

include ../../lib/paths.mk

OUT := $(OBJ_DIR)/modules-rebuilt
VERSIONS := base slower

# O, CC and the like are meant for user code; Kbuild gives them other meanings.
MAKEOVERRIDES :=
unexport O CC CFLAGS LDFLAGS INSTALL_PATH

install: $(VERSIONS)

$(OUT)/%/kpx_pace.c: kpx_pace.c slower.sed Makefile
	@mkdir -p $(@D)
	@printf '%s\n' 'obj-m := kpx_pace.o' 'ccflags-y := -g' >$(@D)/Kbuild
	@sed $(if $(filter slower,$*),-f slower.sed,'') $< >$(@D)/source
	@echo '#line 1 "/run/kpx_pace.c"' | cat - $(@D)/source >$@

$(VERSIONS): %: $(OUT)/%/kpx_pace.c
	@$(MAKE) -C $(KDIR) M=$(OUT)/$@ modules
	@mkdir -p $(INSTALL_DIR)/modules/$@
	@cp -p $(OUT)/$@/kpx_pace.ko $(OUT)/$@/source $(INSTALL_DIR)/modules/$@/

.PHONY: install $(VERSIONS)
