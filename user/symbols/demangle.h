/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "base/core.h"

/*
 * A C++ or Rust name as the source spells it, to be freed; NULL for any other name. A clone's
 * suffix (".cold") and "@plt" are kept. Overloads differ only in their @parameters.
 */
char *symbol_demangle(const char *name, bool parameters);

#endif
