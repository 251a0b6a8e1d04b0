// SPDX-License-Identifier: GPL-2.0
#define FIRST one_work
#define SECOND common_work

#include "pair.h"
