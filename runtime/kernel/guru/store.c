/* Writes to addresses that a guru's script chose. */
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
