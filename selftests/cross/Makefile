# SPDX-License-Identifier: GPL-2.0
# Reads on the host the captures that guests left in their artifacts.

LINKED := list_kept sample_file

include ../lib/lib.mk
