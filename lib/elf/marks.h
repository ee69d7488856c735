/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The USDT marks of a program, which can be probed with no symbols. */
#pragma once

#include "lib/elf/binary.h"

struct mark {
	const char *provider, *name;
	uint64_t address;
	uint64_t semaphore; /* the address of the counter that enables it, or 0 */
	const char *arguments; /* as the note has them, each a size and an assembler's operand */
};

typedef LIST(struct mark) mark_list;

/*
 * The marks in an open binary's .note.stapsdt. Copies of one that the linker has folded into one
 * place are listed once. Those in code that it has discarded have meaningless addresses.
 */
mark_list marks_of(struct binary *binary);
/* A mark's arguments as variables, named arg1, arg2 and so on. */
c_variable_list mark_arguments(struct binary *binary, const struct mark *mark);
