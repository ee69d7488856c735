// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of the probe that is running, and of the module. */
#include "runtime/kernel/library/string.h"

#include <linux/module.h>

void spile_point_name(struct spile_context *c, struct spile_string *result)
{
	spile_string_set_text(c, result, c->probe->names->point);
}

void spile_written_name(struct spile_context *c, struct spile_string *result)
{
	spile_string_set_text(c, result, c->probe->names->written);
}

void spile_function_name(struct spile_context *c, struct spile_string *result)
{
	spile_string_set_text(c, result, c->probe->names->function);
}

/* The probes are numbered through the groups, in their order. */
void spile_point_label(struct spile_context *c, struct spile_string *result, int64_t number)
{
	const char *label = "";

	for (u32 i = 0; i < spile_script.group_count; i++) {
		const struct spile_probe_group *group = &spile_script.groups[i];
		const u64 index = (u64)number - group->probes->number;

		if (index < group->count) {
			const struct spile_probe_names *names = group->probes[index].names;

			label = *names->function ? names->function : names->point;
		}
	}
	spile_string_set_text(c, result, label);
}

void spile_module_name(struct spile_context *c, struct spile_string *result)
{
	spile_string_set_text(c, result, THIS_MODULE->name);
}
