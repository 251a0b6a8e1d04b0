/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of an annotated listing: figures in a margin, then source or an instruction. */
#ifndef VIEW_ANNOTATE_TEXT_H
#define VIEW_ANNOTATE_TEXT_H

#include "view/listings.h"

/* Set @output; the rest starts as zeroes. */
struct page {
	struct output *output;
	size_t column;
	const struct source_frame *outer, *inner; /* the source lines that were shown last */
};

/* The columns that text may take, which leaves room for the mark of a line that was cut. */
size_t page_width(const struct page *page);

/* Adds to the line, escaped. On a terminal, what does not fit is cut off. */
PRINTF(3, 4) void page_put(struct page *page, enum style style, const char *format, ...);
void page_pad(struct page *page, size_t column);
void page_end_line(struct page *page);

/* How many columns the vma of @listing take. */
int page_vma_width(const struct listing *listing);

void page_instruction(struct page *page, enum style style, const struct listing_row *row);

/*
 * The next source line to show before @row, or NULL if all have been: first the function's own,
 * then the one that was inlined there. Only lines whose text is known get shown.
 */
const struct source_frame *page_next_source(struct page *page, const struct listing *listing,
					    const struct listing_row *row);
void page_source(struct page *page, const struct listing *listing,
		 const struct source_frame *frame);

/* After an instruction: where it is from, if that has changed and page_next_source() kept quiet. */
void page_location(struct page *page, const struct listing_row *row);

/* The whole of one listing that has been weighed. */
void annotate_text(struct report *report, const struct listing *listing);

#endif
