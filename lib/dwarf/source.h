/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From an address to source lines, through inlined calls. */
#pragma once

#include "lib/elf/binary.h"

struct source_place {
	const char *function, *file; /* either may be NULL */
	uint32_t line;
};
typedef LIST(struct source_place) source_list;

/*
 * The calls that are inlined at an address of an open binary, the innermost first, and then the
 * function that holds them. The list is empty if neither DWARF nor Go's table covers the address.
 */
source_list binary_source_at(struct binary *binary, uint64_t address);
