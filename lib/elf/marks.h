/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The places in a program that its makers named: USDT marks, and the stubs of its PLT. */
#pragma once

#include "lib/elf/binary.h"

struct mark {
	const char *provider, *name;
	uint64_t address;
	uint64_t semaphore; /* its address, or 0 */
	const char *arguments;
};

typedef LIST(struct mark) mark_list;

mark_list marks_of(struct binary *binary);
/* arg1 and so on. */
c_variable_list mark_arguments(struct binary *binary, const struct mark *mark);

/* Each has only a name and an address. */
mark_list plt_stubs_of(struct binary *binary);
