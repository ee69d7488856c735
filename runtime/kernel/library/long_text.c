// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Prints text that is too long for a script's string. The bytes are sent raw, and spile-run quotes
 * them.
 */
#include "runtime/kernel/memory/user_memory.h"

#include <linux/limits.h>
#include <linux/mm.h>

enum {
	LONGEST_COMMAND_LINE = 64 * 1024,
	CHUNK_SIZE = 64,
};

/*
 * Sends `item.size` bytes of the process's memory, or an empty item marked as cut if they cannot be
 * read.
 */
static void print_words(struct spile_context *c, u64 address, struct spile_words_item item)
{
	char *at = spile_item_start(c, SPILE_WORDS_FORMAT, sizeof(item) + item.size);

	if (!at)
		return;
	if (!spile_read_user(c, at + sizeof(item), address, item.size)) {
		c->out -= item.size;
		item = (struct spile_words_item){ .is_cut = true };
	}
	memcpy(at, &item, sizeof(item));
}

void spile_print_command_line(struct spile_context *c)
{
	const struct mm_struct *memory = spile_memory_of(c);
	const u64 start = memory ? READ_ONCE(memory->arg_start) : 0,
		  size = memory ? READ_ONCE(memory->arg_end) - start : 0;

	print_words(c, start,
		    (struct spile_words_item){ min_t(u64, size, LONGEST_COMMAND_LINE),
					       size > LONGEST_COMMAND_LINE });
}

void spile_print_user_path(struct spile_context *c, int64_t address)
{
	struct spile_words_item item = { .is_cut = true };
	char chunk[CHUNK_SIZE];

	while (item.is_cut && item.size < PATH_MAX) {
		const u32 size = CHUNK_SIZE - (address + item.size) % CHUNK_SIZE;

		if (!spile_read_user(c, chunk, address + item.size, size))
			break;
		item.is_cut = strnlen(chunk, size) == size;
		item.size += strnlen(chunk, size) + !item.is_cut;
	}
	print_words(c, address, item);
}
