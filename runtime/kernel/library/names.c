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

void spile_module_name(struct spile_context *c, struct spile_string *result)
{
	spile_string_set_text(c, result, THIS_MODULE->name);
}
