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

void spile_kernel_string(struct spile_context *c, struct spile_string *result, int64_t address,
			 int64_t most)
{
	const uint32_t room = (uint64_t)most < c->string_room ? (uint32_t)most : c->string_room;
	uint32_t length = 0;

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
