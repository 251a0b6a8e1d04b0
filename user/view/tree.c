// SPDX-License-Identifier: GPL-2.0
#include "profile/tree.h"
#include "view/cells.h"

/* Nobody reads a whole tree; a script may. */
#define TEXT_LIMIT (PARTS_PER_PERCENT / 2)

enum features {
	TOP_DOWN = BIT(0)
};

static const struct table_column columns[] = {
	{ "id" },
	{ "parent" },
	{ "depth" },
	WEIGHT_COLUMNS("total", "Total"),
	{ "self", .when = TOP_DOWN },
	{ "self_period", .when = TOP_DOWN },
	{ "self_percent", "Self%", COLUMN_RIGHT | COLUMN_SPARE, TOP_DOWN },
	{ "object", "Object", COLUMN_SHRINKS },
	{ NULL, "Function", COLUMN_SHRINKS },
	{ "symbol" },
	{ "build_id" },
	{ "section" },
	{ "vma" },
	{ "event" },
	{},
};

struct drawing {
	const char *fork, *last_fork, *line, *space;
};

static const struct drawing ascii_drawing = { "|- ", "`- ", "|  ", "   " };
static const struct drawing unicode_drawing = { "\u251c\u2500 ", "\u2514\u2500 ", "\u2502  ",
						"   " };

/* What the rows below a node need to know of it. */
struct level {
	u64 id;
	size_t margin; /* bytes of lines that run on past it */
};

struct outline {
	const struct profile *profile;
	const struct profile_event *event;
	const struct drawing *drawing;
	struct table *table;
	struct call_tree tree;
	VEC(struct level) levels; /* by depth */
	struct buffer margin;
	u64 rows;
};

/* Only forks indent: a straight run of calls stays in one column, however long it is. */
static void put_branch(struct outline *outline, u32 index, const struct function *function)
{
	const struct call_node *node = &outline->tree.nodes.at[index];
	const struct drawing *drawing = outline->drawing;
	bool forks = node->parent &&
		     (node->sibling || outline->tree.nodes.at[node->parent].child != index);
	const char *fork = node->sibling ? drawing->fork : drawing->last_fork;
	const char *below = node->sibling ? drawing->line : drawing->space;
	struct buffer *margin = &outline->margin;

	margin->len = vec_last(&outline->levels)->margin;
	cell_printf(outline->table, "%.*s%s%s", (int)margin->len, (char *)margin->at ?: "",
		    forks ? fork : "", function->label);
	if (forks)
		buffer_put(margin, below, strlen(below));
}

static void put_node(struct outline *outline, u32 index)
{
	const struct call_node *node = &outline->tree.nodes.at[index];
	const struct function *function = &outline->profile->functions.at[node->function];
	struct table *table = outline->table;

	outline->levels.len = node->depth;
	if (!node->parent)
		table_skip_line(table);
	cell_number(table, ++outline->rows);
	cell_fact(table, vec_last(&outline->levels)->id);
	cell_number(table, node->depth - 1);
	cells_weight(table, outline->event, node->figures.total);
	cells_weight(table, outline->event, node->figures.self);
	cell_function_object(table, outline->profile, function);
	put_branch(outline, index, function);
	cell_symbol(table, function);
	cell_name(table, function_binary(outline->profile, function)->build_id);
	cell_name(table, function->section);
	cell_function_vma(table, outline->profile, function);
	cell_name(table, outline->event->name);
	vec_push(&outline->levels, (struct level){ outline->rows, outline->margin.len });
}

static struct error *run_tree(struct report *report, const struct arguments *arguments)
{
	bool bottom_up = report_option(report, "bottom-up");
	AUTO_TABLE table = table_create(report->output, columns, bottom_up ? 0 : TOP_DOWN);
	u64 limit =
		table_is_text(table) && !report->filter.limited ? TEXT_LIMIT : report->filter.limit;
	struct outline outline = {
		.profile = report->profile,
		.drawing = report->output->unicode ? &unicode_drawing : &ascii_drawing,
		.table = table,
	};

	vec_extend(&outline.levels, 1);
	vec_for_each(event, &report->profile->events) {
		outline.event = event;
		call_tree_build(report->profile, event, bottom_up ? TREE_BOTTOM_UP : TREE_TOP_DOWN,
				limit, &outline.tree);
		heading_event(report, table, event);
		for (u32 node = 0; (node = call_tree_next(&outline.tree, node));)
			put_node(&outline, node);
		table_flush_apart(table);
		if (outline.tree.pruned)
			output_line(report->output, STYLE_FAINT,
				    "(branches below %s left out; --percent-limit sets that)",
				    figure_limit(limit).text);
		call_tree_free(&outline.tree);
	}
	vec_free(&outline.levels);
	vec_free(&outline.margin);
	note_missing_chains(report);
	return NULL;
}

VIEW(tree, .help = "the call tree, from the outermost callers down", .rank = 60,
     .options = VIEW_OPTIONS({ "bottom-up", 0, NULL, "from the sampled functions up" }),
     .run = run_tree);
