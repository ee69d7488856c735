// SPDX-License-Identifier: GPL-2.0-or-later
/* printf's %m and %M. */
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

enum {
	WORK_PER_BYTE = 20
};

uint32_t spile_read_dump(struct spile_context *c, char *to, int64_t address, int64_t size,
			 bool user)
{
	if ((u64)size > SPILE_LARGEST_DUMP) {
		spile_fail(c, "%lld is too many bytes for a memory dump", size);
		spile_advise(c, "it takes at most %d", SPILE_LARGEST_DUMP);
		return 0;
	}
	size = size ?: 1;
	spile_charge(c, WORK_PER_BYTE * size);
	if (!(user ? spile_read_user(c, to, address, size) : spile_read_kernel(to, address, size)))
		spile_fail_to_read(c, address);
	return size;
}

void spile_append_dump(const struct spile_context *c, struct spile_string *to,
		       struct spile_conversion conversion, const char *bytes, uint32_t length)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_format_bytes(&writer, conversion, bytes, length);
	string_close(to, &writer);
}
