// SPDX-License-Identifier: GPL-2.0
#include "base/buffer.h"

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	buffer_puts(buffer, text);
}
