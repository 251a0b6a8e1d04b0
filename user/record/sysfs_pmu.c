// SPDX-License-Identifier: GPL-2.0
#include "record/sysfs_pmu.h"

#include <errno.h>

#include "base/file.h"

bool sysfs_pmu_select(const char *directory, struct event_spec *event)
{
	AUTO_FREE char *type = file_read_line("%s/type", directory);

	if (type)
		event->type = strtoul(type, NULL, 10);
	return type;
}

static u64 *config_named(struct event_spec *event, const char *name)
{
	if (!strcmp(name, "config"))
		return &event->config;
	if (!strcmp(name, "config1"))
		return &event->config1;
	return strcmp(name, "config2") != 0 ? NULL : &event->config2;
}

/* A field's format is like "config:0-7,32-35": the value's bits go there, lowest first. */
static struct error *apply_field(const char *directory, const char *term, u64 value,
				 struct event_spec *event)
{
	AUTO_FREE char *format = file_read_line("%s/format/%s", directory, term);
	CLEANUP(vec_free) struct number_list bits = {};
	u64 *config = config_named(event, term);
	char *places = format;

	if (config) {
		*config = value;
		return NULL;
	}
	if (format)
		config = config_named(event, strsep(&places, ":"));
	if (!config || !places || error_discard(parse_number_list(places, 63, &bits)))
		return error_new(EINVAL, "'%s' is unknown; %s lists the PMU's terms and events",
				 term, directory);
	vec_for_each(bit, &bits) {
		*config = (*config & ~(1ULL << *bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return value ? error_new(EINVAL, "'%s' has only %zu bits; give a smaller value", term,
				 bits.len) :
		       NULL;
}

struct error *sysfs_pmu_apply(const char *directory, const char *term, u64 value,
			      struct event_spec *event)
{
	AUTO_FREE char *fields = file_read_line("%s/events/%s", directory, term);
	char *rest = fields;

	if (!fields)
		return apply_field(directory, term, value, event);
	while (rest) {
		char *number = strsep(&rest, ","), *name = strsep(&number, "=");

		TRY(apply_field(directory, name, number ? strtoull(number, NULL, 0) : 1, event));
	}
	return NULL;
}
