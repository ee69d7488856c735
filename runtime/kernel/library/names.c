// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of the probe that is running, and of the module. */
#include "runtime/kernel/library/string.h"

#include <linux/module.h>
#include <linux/string.h>

static void set_result(const struct spile_context *c, struct spile_string *result, const char *text)
{
	string_set(result, text, strnlen(text, c->string_room));
}

void spile_point_name(struct spile_context *c, struct spile_string *result)
{
	set_result(c, result, c->probe->names->point);
}

void spile_written_name(struct spile_context *c, struct spile_string *result)
{
	set_result(c, result, c->probe->names->written);
}

void spile_function_name(struct spile_context *c, struct spile_string *result)
{
	set_result(c, result, c->probe->names->function);
}

void spile_module_name(struct spile_context *c, struct spile_string *result)
{
	set_result(c, result, THIS_MODULE->name);
}
