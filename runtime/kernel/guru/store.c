// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes to addresses that a script chose, which needs guru mode. */
#include "runtime/kernel/script.h"

#include <linux/uaccess.h>

bool spile_store(uint64_t address, uint32_t size, uint64_t value, bool user)
{
	if (size > sizeof(value))
		return false;
	if (user)
		return !copy_to_user_nofault((void __user *)address, &value, size);
	return spile_store_kernel(address, size, value);
}

int64_t spile_write_bits(struct spile_context *c, int64_t address, int64_t value, int64_t size,
			 int64_t mask, int64_t user)
{
	u64 old = 0;

	if (~mask)
		old = user ? spile_user_number(c, address, size) :
			     spile_kernel_number(c, address, size);
	if (!spile_unwinding(c) &&
	    !spile_store(address, size, (old & ~mask) | (value & mask), user))
		spile_fail(c, SPILE_WRITE_FAULT, address);
	return value;
}

static void fail_to_write(struct spile_context *c, u64 address, const char *type, bool user)
{
	spile_fail(c, "%s %s copy fault at 0x%llx [man error::fault]", user ? "user" : "kernel",
		   type, address);
}

void spile_write_number(struct spile_context *c, int64_t address, int64_t value, int64_t size,
			const struct spile_string *type, int64_t user)
{
	if (!spile_store(address, size, value, user))
		fail_to_write(c, address, type->text, user);
}

void spile_write_string(struct spile_context *c, int64_t address, const struct spile_string *text,
			int64_t user)
{
	for (u32 i = 0; i <= text->length && !spile_unwinding(c); i++)
		if (!spile_store(address + i, 1, text->text[i], user))
			fail_to_write(c, address, "string", user);
}
