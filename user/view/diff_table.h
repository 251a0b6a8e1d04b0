/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of --diff. */
#ifndef VIEW_DIFF_TABLE_H
#define VIEW_DIFF_TABLE_H

#include "view/diff.h"
#include "view/figure.h"
#include "view/table.h"

enum diff_features {
	DIFF_SYMBOL = BIT(0), /* without it, rows are objects */
	DIFF_LINE = BIT(1),
	DIFF_BLOCK = BIT(2),
	DIFF_SHARES = BIT(3),
	DIFF_RATIOS = BIT(4),
	DIFF_CHANGES = BIT(5), /* unless it has ratios */
};

extern const struct table_column diff_columns[];

/* The rows of one event. */
struct diff_table {
	struct report *report;
	struct table *table;
	u32 features;
	const struct profile_event *event;
	const struct diff *diff;
};

void diff_table_put_total(const struct diff_table *sheet);
void diff_table_put_row(const struct diff_table *sheet, const struct diff_row *row);

/* "slower" and "faster" if the figures are time, and else "up" and "down". */
const char *diff_table_verdict(const struct diff_table *sheet, bool rose);

#endif
