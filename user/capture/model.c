// SPDX-License-Identifier: GPL-2.0
#include "capture/model.h"

#include "base/vec.h"

const struct section *object_section_at(const struct object *object, u64 address)
{
	for (size_t i = vec_upper_bound(&object->sections, address, address); i--;) {
		const struct section *section = &object->sections.at[i];

		if (section->size)
			return range_contains(section->address, section->size, address) ? section :
											  NULL;
	}
	return NULL;
}

const struct section *object_section_named(const struct object *object, const char *name)
{
	vec_for_each(section, &object->sections)
		if (section->name && !strcmp(section->name, name))
			return section;
	return NULL;
}

const struct region *object_region_at(const struct object *object, u64 address)
{
	for (size_t i = 0; i < object->regions.len; i++)
		if (range_contains(object->regions.at[i].address, object->regions.at[i].size,
				   address))
			return &object->regions.at[i];
	return NULL;
}
