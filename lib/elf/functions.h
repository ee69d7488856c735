/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it takes to unwind and to name the frames that are in a binary's code. It must be open. */
#pragma once

#include "lib/elf/binary.h"

/* Between addresses of link time and offsets in the file. They are false for one that is not loaded
 * as code. */
bool binary_offset_of(struct binary *binary, uint64_t address, uint64_t *offset);
bool binary_address_of(struct binary *binary, uint64_t offset, uint64_t *address);

/* Its functions and the stubs of its PLT, in order and each with a size. The names are not
 * demangled. */
symbol_list binary_functions(struct binary *binary);
/* NULL if the address is in none. */
const struct symbol *binary_function_at(struct binary *binary, uint64_t address);
/* A C++ or Rust symbol as its source has it, without parameters. Any other is given back. */
const char *readable_name(struct arena *arena, const char *symbol);

struct source_place {
	const char *function, *file; /* either may be NULL */
	uint32_t line;
};

typedef LIST(struct source_place) source_list;

/* The calls that are inlined at an address, the innermost first, and then the function itself.
 * Empty with no DWARF. */
source_list binary_source_at(struct binary *binary, uint64_t address);

/*
 * The description of runtime/common/stack.h, with the parts that `needs` asks for. `binary` is NULL
 * for a file that cannot be read. For the kernel's lines, `kernel_start` is where its code starts
 * in this boot. `warning` says why a Python interpreter in it cannot be read.
 */
GBytes *binary_describe(struct binary *binary, const char *path, uint32_t needs,
			uint64_t kernel_start, GError **warning);
