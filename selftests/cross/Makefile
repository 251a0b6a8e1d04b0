# SPDX-License-Identifier: GPL-2.0
# Reads on the host the captures that guests left in their artifacts.

include ../lib/lib.mk
