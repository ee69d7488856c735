// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads kernel memory at addresses that a script chose. */
#include "runtime/kernel/script.h"

bool spile_read_kernel(void *to, uint64_t address, uint64_t size)
{
	for (uint64_t i = 0, byte; i < size; i++) {
		if (!spile_load(address + i, 1, &byte))
			return false;
		if (to)
			((char *)to)[i] = (char)byte;
	}
	return true;
}

int64_t spile_kernel_number(struct spile_context *c, int64_t address, int64_t size)
{
	uint64_t value = 0;

	if (!spile_load((uint64_t)address, (uint32_t)size, &value))
		spile_fail_to_read(c, address);
	return (int64_t)value;
}

int64_t spile_kernel_number_of_type(struct spile_context *c, int64_t address, int64_t size,
				    const struct spile_string *type)
{
	uint64_t value = 0;

	if (!spile_load((uint64_t)address, (uint32_t)size, &value))
		spile_fail(c, "kernel %s copy fault at 0x%llx [man error::fault]", type->text,
			   address);
	return (int64_t)value;
}

static __attribute__((__noinline__)) void finish_string(struct spile_context *c,
							struct spile_string *result,
							int64_t address, uint32_t length,
							uint32_t room)
{
	for (uint64_t byte; length < room; length++) {
		if (!spile_load((uint64_t)address + length, 1, &byte)) {
			spile_fail(c, "kernel string copy fault at 0x%llx [man error::fault]",
				   address);
			break;
		}
		if (!byte)
			break;
		result->text[length] = (char)byte;
	}
	spile_string_end_at(result, length);
}

/* Copies a word at a time while a whole word fits and can be read, and the rest byte by byte. */
void spile_kernel_string(struct spile_context *c, struct spile_string *result, int64_t address,
			 int64_t most)
{
	const uint32_t room = (uint64_t)most < c->string_room ? (uint32_t)most : c->string_room;
	uint64_t length = 0, word;

	for (; length + sizeof(word) <= room &&
	       spile_load((uint64_t)address + length, sizeof(word), &word);
	     length += sizeof(word))
		if (spile_put_word(result, (uint32_t)length, word))
			return;
	finish_string(c, result, address, length, room);
}
