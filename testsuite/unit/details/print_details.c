// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints details with each kind of member and with extreme values, one a line. */
#include "translator/emit/details.h"

#include <stdio.h>

DEFINE_LAYOUT(spile_procfs_details, path, size, mode, on_write);
DEFINE_LAYOUT(spile_netfilter_details, family, hook, priority);
DEFINE_LAYOUT(spile_watchpoint_details, address, length, on_reads);
DEFINE_LAYOUT(spile_uprobe_details, watch, file, offset, semaphore, address, caller, returns,
	      repeats);

static void print(struct details details)
{
	g_autoptr(GString) text = g_string_new(NULL);

	emit_details_pointer(details, text);
	puts(text->str);
}

int main(void)
{
	struct arena *arena = arena_create();
	const struct spile_return_details returns = {
		.exits = { .items = (const uint64_t[]){ 0x10, 0x20 }, .count = 2 },
		.is_go = true,
	};

	print(DETAILS(arena, spile_netfilter_details, .family = 0));
	print(DETAILS(arena, spile_netfilter_details, .hook = UINT8_MAX, .priority = INT32_MIN));
	print(DETAILS(arena, spile_procfs_details, .path = "a\"b\\c\n", .size = UINT32_MAX,
		      .mode = UINT16_MAX, .on_write = true));
	print(DETAILS(arena, spile_watchpoint_details,
		      .address = { .anchor = SPILE_ABSOLUTE, .offset = INT64_MIN }));
	print(DETAILS(arena, spile_uprobe_details, .offset = UINT64_MAX,
		      .address = UINT64_C(1) << 32, .returns = &returns));
	arena_destroy(arena);
	return 0;
}
