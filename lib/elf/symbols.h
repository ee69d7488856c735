/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's symbols, by name and by address. The binary must be open. */
#pragma once

#include "lib/base/arena.h"
#include "lib/names/mangling.h"

struct binary;

struct symbol {
	const char *name; /* as in the file, but without its "@version" */
	uint64_t address, size; /* the size is 0 if it is not known */
	bool is_code, is_global;
	bool is_indirect; /* an IFUNC, whose address is that of its resolver */
};
typedef LIST(struct symbol) symbol_list;

/* All the defined symbols, and a stripped Go program's functions, in the order of addresses. */
symbol_list binary_symbols(struct binary *binary);
/* The ELF file's own symbols. binary_symbols() takes the kernel's from kallsyms if it can. */
symbol_list binary_read_symbol_table(struct binary *binary);
/* The first symbol of that name, or NULL. */
const struct symbol *binary_find_symbol(struct binary *binary, const char *name);
/* The nearest symbol at or below the address, or NULL. Of several aliases, it gives the first. */
const struct symbol *binary_symbol_before(struct binary *binary, uint64_t address);
/* Whether the binary defines the symbol or imports it. */
bool binary_mentions(struct binary *binary, const char *name);
/* How many symbols of a sorted list are at or below the address. */
uint32_t symbols_up_to(symbol_list symbols, uint64_t address);

/* The demangled symbol if it is mangled, and otherwise `symbol` itself. */
const char *readable_name(struct arena *arena, const char *symbol);
