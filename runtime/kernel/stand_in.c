// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Takes a script's place when the runtime is built. kbuild records how it compiles and links this
 * file, and every script is then built the same way.
 */
#include "runtime/kernel/script.h"

const struct spile_script spile_script = { .group_count = 0 };

/* Calls what a compiler may call of its own accord, so that the module imports those too. */
int32_t spile_stand_in(char *to, const char *from, uint64_t size);

int32_t spile_stand_in(char *to, const char *from, uint64_t size)
{
	char guarded[64];

	__builtin_memset(guarded, 0, size % sizeof(guarded));
	__builtin_memcpy(to, from, size);
	__builtin_memmove(to, to + 1, size);
	return __builtin_memcmp(to, guarded, size % sizeof(guarded));
}
