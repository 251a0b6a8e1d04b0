// SPDX-License-Identifier: GPL-2.0
#include "base/buffer.h"

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	buffer_puts(buffer, text);
}
