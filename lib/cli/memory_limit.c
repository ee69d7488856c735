// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/memory_limit.h"

#include "lib/base/failure.h"

enum {
	MOST_GIGABYTES = 1024
};

/* Returns 0 for a value that is not valid. */
static uint64_t read_gigabytes(void)
{
	const char *text = g_getenv(MEMORY_LIMIT_VARIABLE);
	guint64 gigabytes = 0;

	if (!text || !*text)
		return 1;
	g_ascii_string_to_unsigned(text, 10, 1, MOST_GIGABYTES, &gigabytes, NULL);
	return gigabytes;
}

bool memory_limit_check(GError **error)
{
	return read_gigabytes() ||
	       fail(error, MEMORY_LIMIT_VARIABLE " needs a whole number from 1 to %d, not '%s'",
		    MOST_GIGABYTES, g_getenv(MEMORY_LIMIT_VARIABLE));
}

uint64_t memory_limit_scale(uint64_t usual)
{
	static uint64_t gigabytes;

	if (!gigabytes)
		gigabytes = read_gigabytes() ?: 1;
	return usual * gigabytes;
}

uint64_t memory_limit_bytes(void)
{
	return memory_limit_scale(1 << 30);
}
