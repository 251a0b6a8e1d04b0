/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPX_CALLEE_H
#define KPX_CALLEE_H

int callee_spin(void);

#endif
