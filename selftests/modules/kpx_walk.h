/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPX_WALK_H
#define KPX_WALK_H

#include <linux/types.h>

void kpx_walk_loop(bool interrupted);

#endif
