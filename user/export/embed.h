/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXPORT_EMBED_H
#define EXPORT_EMBED_H

/*
 * Defines @name as the text of files in export/page/, one after the other:
 *
 *	EMBED(script, PAGE_FILE("one.js") PAGE_FILE("two.js"));
 */
#define EMBED(name, files)                                                                      \
	__asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n.balign 8\n" #name \
		":\n" files ".byte 0\n.popsection");                                            \
	extern const char name[] __attribute__((visibility("hidden")))

#define PAGE_FILE(file) ".incbin \"user/export/page/" file "\"\n"

#endif
