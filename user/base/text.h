/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/*
 * Appends @text as valid UTF-8 that cannot steer a terminal or break a line: control characters,
 * direction overrides and bytes that are not UTF-8 become \xNN. The result does not depend on the
 * locale, and is followed by a NUL that @out's length does not count.
 */
void text_escape(struct buffer *out, const char *text);

/* The words, which end with NULL, as one would type them into a shell. To be freed. */
char *text_quote_command(char *const *words);

/* Wide enough to stand for the text, and the same on every machine. */
u64 text_hash(const char *text, size_t size);

bool text_has_prefix(const char *text, const char *prefix);
bool text_has_suffix(const char *text, const char *suffix);

#endif
