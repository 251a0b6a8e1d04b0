# SPDX-License-Identifier: GPL-2.0
# The top Makefile's rules for installing. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/kprofx
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

# Only some shells expand the ~ of PREFIX=~/.local, and none does in quotes.
destination = "$(DESTDIR)$(if $(filter ~/%,$(firstword $(1))),$(HOME)$(patsubst ~/%,/%,$(1)),$(1))"

MAN_PAGES := $(patsubst docs/man/%.scd,$(O)/man/%,$(wildcard docs/man/*.scd))

$(O)/man/%: docs/man/%.scd
	@mkdir -p $(@D)
	@echo "  MAN     $@"
	@scdoc <$< >$@.new
	@mv $@.new $@

install: tools $(MAN_PAGES)
	install -D -t $(call destination,$(BINDIR)) $(PROGRAMS)
	install -D -m 644 -t $(call destination,$(MANDIR)/man1) $(MAN_PAGES)
	install -D -m 644 -t $(call destination,$(DOCDIR)) $(wildcard *.md) COPYING
	install -D -m 644 -t $(call destination,$(DOCDIR)/docs) docs/*.md docs/*.png
	install -D -m 644 -t $(call destination,$(DOCDIR)/examples) scripts/packaging/kprofx.service
	install -D -m 644 scripts/packaging/completion.bash $(call destination,$(COMPLETIONDIR)/kprofx-rec)
	ln -sf kprofx-rec $(call destination,$(COMPLETIONDIR)/kprofx-report)
	@scripts/packaging/install-module $(O)/kprofx.ko "$(DESTDIR)"

# So that `make -j all install` finds the module.
install: | $(filter all module,$(MAKECMDGOALS))

deb:
	@scripts/packaging/build-debs $(O)

.PHONY: install deb
