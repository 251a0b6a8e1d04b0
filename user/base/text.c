// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <stdio.h>

static bool is_plain(u32 point)
{
	bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
	bool surrogate = point >= 0xd800 && point < 0xe000;
	bool steers = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);

	return !control && !surrogate && !steers && (point | 1) != 0xffff && point <= 0x10ffff;
}

/* The bytes in the plain character that starts @text, or 0. */
static size_t plain_length(const u8 *text)
{
	static const u32 lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = __builtin_clz(~((u32)text[0] << 24));
	u32 point = text[0] & (0x7f >> length);

	if (length == 1 || length > 4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	return point >= lowest[length] && is_plain(point) ? length ?: 1 : 0;
}

void text_escape(struct buffer *out, const char *text)
{
	while (*text) {
		size_t length = plain_length((const u8 *)text);
		char escaped[sizeof("\\xff")];

		if (length)
			buffer_put(out, text, length);
		else
			buffer_put(out, escaped, sprintf(escaped, "\\x%02x", (u8)*text));
		text += length ?: 1;
	}
	vec_push(out, '\0');
	out->len--;
}

static bool needs_quotes(const char *word)
{
	return !*word || strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~");
}

char *text_quote_command(char *const *words)
{
	struct buffer line = {};

	for (char *const *word = words; *word; word++) {
		bool quoted = needs_quotes(*word);

		buffer_put(&line, " ", word != words);
		buffer_put(&line, "'", quoted);
		for (const char *letter = *word; *letter; letter++)
			buffer_put(&line, *letter == '\'' ? "'\\''" : letter,
				   *letter == '\'' ? 4 : 1);
		buffer_put(&line, "'", quoted);
	}
	vec_push(&line, '\0');
	return (char *)line.at;
}

bool text_has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool text_has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), wanted = strlen(suffix);

	return length >= wanted && !strcmp(text + length - wanted, suffix);
}

u64 text_hash(const char *text, size_t size)
{
	u64 hash = 0xcbf29ce484222325; /* FNV-1a */

	while (size--)
		hash = (hash ^ (u8)*text++) * 0x100000001b3;
	return hash;
}
