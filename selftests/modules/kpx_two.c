// SPDX-License-Identifier: GPL-2.0
#define FIRST common_work
#define SECOND two_work

#include "pair.h"
