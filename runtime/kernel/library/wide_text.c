// SPDX-License-Identifier: GPL-2.0-or-later
/* Strings of UTF-16 and UTF-32. */
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/nls.h>

enum {
	FIRST_HIGH_SURROGATE = 0xd800,
	FIRST_LOW_SURROGATE = 0xdc00,
	SURROGATE_BITS = 10,
};

/* At a bad address it raises an error, and returns 0. */
static u32 read_unit(struct spile_context *c, u64 address, u32 size, bool in_user)
{
	u32 unit = 0;

	if (in_user ? spile_read_user(c, &unit, address, size) :
		      spile_read_kernel(&unit, address, size))
		return unit;
	spile_fail(c, "%s string copy fault at 0x%llx [man error::fault]",
		   in_user ? "user" : "kernel", address);
	return 0;
}

void spile_wide_string(struct spile_context *c, struct spile_string *result, int64_t address,
		       int64_t size, int64_t in_user)
{
	struct spile_writer writer = string_open(c, result, 0);

	for (u32 point; (point = read_unit(c, address, size, in_user)); address += size) {
		const bool is_high = size == 2 && point >> SURROGATE_BITS ==
							  FIRST_HIGH_SURROGATE >> SURROGATE_BITS;
		const u32 low = is_high ? read_unit(c, address + size, size, in_user) : 0;
		u8 bytes[SPILE_LONGEST_CHARACTER];
		int length;

		if (low >> SURROGATE_BITS == FIRST_LOW_SURROGATE >> SURROGATE_BITS) {
			point = 0x10000 + ((point - FIRST_HIGH_SURROGATE) << SURROGATE_BITS) + low -
				FIRST_LOW_SURROGATE;
			address += size;
		}
		length = utf32_to_utf8(point, bytes, sizeof(bytes));
		if (length < 0 && !spile_unwinding(c))
			spile_fail(c, "invalid UTF-%lld character U+%X at 0x%llx",
				   size * BITS_PER_BYTE, point, address);
		if (spile_unwinding(c) || length > writer.end - writer.at)
			break;
		spile_write_bytes(&writer, (const char *)bytes, length);
	}
	string_close(result, &writer);
}
