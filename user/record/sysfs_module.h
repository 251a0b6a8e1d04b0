/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One load of a module, as sysfs shows it. Its directory appears after its memory is allocated and
 * goes before that is freed, and each load's directory has a new inode number. So a load that is
 * seen twice with one number owned its addresses all the time between.
 */
#ifndef RECORD_SYSFS_MODULE_H
#define RECORD_SYSFS_MODULE_H

#include "record/kallsyms.h"

#define SYSFS_MODULE_DIR "/sys/module"

struct sysfs_module {
	u64 inode;
	struct module_layout layout; /* without regions */
	bool exit_is_init; /* the kernel cannot unload, and frees exit code with init code */
	bool out_of_tree;
	bool in_init; /* when it was last looked at */
	bool has_symbols;
	VEC(struct kallsyms_entry) symbols; /* their names are in the layout's arena */
};

enum sysfs_module_status {
	SYSFS_MODULE_READ,
	SYSFS_MODULE_NOT_READY, /* the loader is still filling its directory */
	SYSFS_MODULE_UNUSABLE, /* built in, gone already, or with hidden addresses */
};

/* @listing is the text of /proc/modules, read after the directory was seen. */
enum sysfs_module_status sysfs_module_read(struct sysfs_module *module, const char *name, u64 inode,
					   const char *listing);
void sysfs_module_free(struct sysfs_module *module);

bool sysfs_module_is_loaded(const struct sysfs_module *module);
bool sysfs_module_is_in_init(const struct sysfs_module *module);

/*
 * Both readings must be from while this very load was there, and agree. The kernel finds each line
 * by counting from the start, so it skips some when another module leaves meanwhile, and a function
 * would then seem to run on through the next.
 */
void sysfs_module_take_symbols(struct sysfs_module *module, const struct kallsyms *first,
			       const struct kallsyms *second);

/* Fills a zeroed @layout. Its regions are of code only, and end where certainty does. */
void sysfs_module_layout(const struct sysfs_module *module, struct module_layout *layout);

#endif
