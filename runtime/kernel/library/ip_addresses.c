// SPDX-License-Identifier: GPL-2.0-or-later
/* IP addresses as text. */
#include "runtime/kernel/library/string.h"

#include <linux/inet.h>
#include <linux/kernel.h>

enum {
	WORK_FOR_AN_ADDRESS = 1000
};

void spile_ipv6_text(struct spile_context *c, struct spile_string *result, int64_t first,
		     int64_t second)
{
	const int64_t address[] = { first, second };
	char text[INET6_ADDRSTRLEN];

	spile_charge(c, WORK_FOR_AN_ADDRESS);
	snprintf(text, sizeof(text), "%pI6c", address);
	spile_string_set_text(c, result, text);
}
