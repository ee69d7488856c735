/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The places in a program that can be probed with no symbols: USDT marks, and the stubs of its PLT.
 */
#pragma once

#include "lib/elf/binary.h"

struct mark {
	const char *provider, *name;
	uint64_t address;
	uint64_t semaphore; /* the address of the counter that enables it, or 0 */
	const char *arguments; /* as the note has them, each a size and an assembler's operand */
};

typedef LIST(struct mark) mark_list;

/* The marks in an open binary's .note.stapsdt. */
mark_list marks_of(struct binary *binary);
/* A mark's arguments as variables, named arg1, arg2 and so on. */
c_variable_list mark_arguments(struct binary *binary, const struct mark *mark);

/* The stubs of the PLT. Each has only the name of the function that it calls, and its address. */
mark_list plt_stubs_of(struct binary *binary);
