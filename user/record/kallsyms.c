// SPDX-License-Identifier: GPL-2.0
#include "record/kallsyms.h"

#include <elf.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

/* "ADDRESS TYPE NAME", and "\t[OWNER]" outside the core kernel. */
static bool parse_line(char *line, struct kallsyms_entry *entry)
{
	char *at;

	entry->address = strtoull(line, &at, 16);
	if (at[0] != ' ' || !at[1] || at[2] != ' ')
		return false;
	/* On arm64, the end of text counts as part of the data that follows. */
	if (!strchr("tTwW", at[1]) && strcmp(at + 3, "_etext\n") != 0)
		return false;
	entry->binding = at[1] == 'T' ? STB_GLOBAL : at[1] == 't' ? STB_LOCAL : STB_WEAK;
	at += 3;
	entry->name = strsep(&at, "\t\n");
	entry->owner = NULL;
	if (at && *at++ == '[')
		entry->owner = strsep(&at, "]\n");
	return true;
}

static void add_owned(struct kallsyms *kallsyms, struct kallsyms_entry entry)
{
	if (kallsyms->others.len && !strcmp(vec_last(&kallsyms->others)->owner, entry.owner)) {
		entry.owner = vec_last(&kallsyms->others)->owner;
	} else {
		entry.owner = arena_strdup(&kallsyms->names, entry.owner);
		vec_push(&kallsyms->runs, (struct kallsyms_run){ .first = kallsyms->others.len });
	}
	vec_last(&kallsyms->runs)->count++;
	vec_push(&kallsyms->others, entry);
}

void kallsyms_read(struct kallsyms *kallsyms, const char *path, bool with_core)
{
	CLEANUP(fclose_p) FILE *file = NULL;
	AUTO_FREE char *line = NULL;
	struct kallsyms_entry entry;
	size_t room = 0;
	int fd;

	if (!error_discard(file_open_regular(AT_FDCWD, path, 0, &fd)))
		file = fdopen(fd, "r");
	while (file && getline(&line, &room, file) > 0) {
		if (!parse_line(line, &entry) || !entry.address || (!entry.owner && !with_core))
			continue;
		entry.name = arena_strdup(&kallsyms->names, entry.name);
		if (entry.owner)
			add_owned(kallsyms, entry);
		else
			vec_push(&kallsyms->core, entry);
	}
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	vec_free(&kallsyms->core);
	vec_free(&kallsyms->others);
	vec_free(&kallsyms->runs);
	arena_free(&kallsyms->names);
}

struct kallsyms_run kallsyms_owned_by(const struct kallsyms *kallsyms, const char *owner)
{
	vec_for_each(run, &kallsyms->runs)
		if (!strcmp(kallsyms->others.at[run->first].owner, owner))
			return *run;
	return (struct kallsyms_run){};
}

u64 kallsyms_address_of(const struct kallsyms *kallsyms, const char *name)
{
	vec_for_each(entry, &kallsyms->core)
		if (!strcmp(entry->name, name))
			return entry->address;
	return 0;
}

/* The linker script's labels, which often share an address with a function. */
static bool is_boundary(const char *name)
{
	return *name == '_' &&
	       (text_has_suffix(name, "_text_start") || text_has_suffix(name, "_text_end") ||
		!strcmp(name, "_stext") || !strcmp(name, "_text"));
}

void kallsyms_core_table(const struct kallsyms *kallsyms, struct symbol_table *table)
{
	u64 start = kallsyms_address_of(kallsyms, "_stext");
	u64 end = kallsyms_address_of(kallsyms, "_etext"), named = 0;

	vec_for_each(entry, &kallsyms->core) {
		struct table_symbol symbol = {
			.address = entry->address,
			.limit = end,
			/* A boundary is like padding: it ends a function and names none. */
			.name = is_boundary(entry->name) ? "__pfx_" : entry->name,
			.binding = entry->binding,
		};

		/* Of aliases the first one counts, as in the kernel's own messages. */
		if (!start || entry->address < start || entry->address >= end ||
		    entry->address == named)
			continue;
		if (symbol_names_function(symbol.name))
			named = entry->address;
		symbol_table_add(table, &symbol);
	}
	symbol_table_seal(table);
}

bool kallsyms_table_symbol(const struct symbol_table *table, u64 shift, u64 address,
			   struct kernel_symbol *symbol)
{
	const struct table_symbol *found = symbol_table_find(table, address - shift);

	if (!found)
		return false;
	symbol->address = found->address + shift;
	symbol->size = found->size;
	snprintf(symbol->name, sizeof(symbol->name), "%s", found->name);
	return true;
}
