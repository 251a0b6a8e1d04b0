# SPDX-License-Identifier: GPL-2.0
# Symbols, lines and frame rules of files that the tests compile, held against binutils.

LINKED := record_elf

include ../lib/lib.mk
