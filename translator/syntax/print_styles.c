// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/print_styles.h"

#include "runtime/common/metadata.h"

#include <string.h>

const struct print_style print_styles[] = {
	{ .name = "print" },
	{ .name = "println", .ends_line = true },
	{ .name = "printf", .has_format = true },
	{ .name = "printd", .has_delimiter = true },
	{ .name = "printdln", .has_delimiter = true, .ends_line = true },
	{ .name = "sprint", .to_string = true },
	{ .name = "sprintln", .to_string = true, .ends_line = true },
	{ .name = "sprintf", .to_string = true, .has_format = true },
	{ .name = "sprintd", .to_string = true, .has_delimiter = true },
	{ .name = "sprintdln", .to_string = true, .has_delimiter = true, .ends_line = true },
	{ .name = "__print_warning", .channel = SPILE_CHANNEL_WARNING },
	{ .name = "__print_command", .channel = SPILE_CHANNEL_COMMAND },
	{ .name = "__print_next_file", .channel = SPILE_CHANNEL_NEXT_FILE },
	{ .name = NULL },
};

const struct print_style *print_style_find(const char *name)
{
	for (const struct print_style *style = print_styles; style->name; style++)
		if (!strcmp(style->name, name))
			return style;
	return NULL;
}
