/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where each function, inlined copy, global variable and type stands in a binary's DWARF. Making it
 * means reading all of that, so a large one is cached by build id.
 */
#pragma once

#include "lib/elf/binary.h"

enum index_kind {
	INDEX_FUNCTION,
	INDEX_INLINED,
	INDEX_VARIABLE,
	INDEX_TYPE
};

struct index_row {
	uint64_t address;
	uint64_t entry; /* an entry's id */
	uint64_t outer; /* of the function whose code this is part of */
	uint32_t name, full_name, file; /* for dwarf_index_text(); the full name is C++'s, or "" */
	uint32_t line : 29;
	uint32_t kind : 2;
	uint32_t is_external : 1;
};

struct index_rows {
	const struct index_row *items;
	uint32_t count;
};

/* The binary must have DWARF. Rows are in the order of their names. */
struct index_rows dwarf_index_all(struct binary *binary);
/* Those whose names start with `length` bytes of `name`, which may take in its NUL. */
struct index_rows dwarf_index_find(struct binary *binary, const char *name, size_t length);
const char *dwarf_index_text(const struct binary *binary, uint32_t text);

/* The file's layout: this header, the rows, and then the texts, which end with a NUL. */
struct index_header {
	uint64_t row_count, text_size;
};

GBytes *dwarf_index_build(struct binary *binary, bool show_progress);
