/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An index by name of the functions, inlined copies, global variables and types in a binary's
 * DWARF.
 *
 * DWARF cannot be searched by name: its own accelerator tables are often missing, and a kernel has
 * hundreds of megabytes of it. So dwarf_scan.c reads all of it once and notes where each named DIE
 * is. A lookup is then a binary search, and libdw parses only the units that the rows lead to.
 *
 * The index is one block of bytes with no pointers, so the copy in the cache is used as it is
 * mapped:
 *
 *   struct index_header | struct index_row ... | texts
 *
 * - The rows are sorted by name, and then by kind, file, line and address. So the rows for a name
 *   or a prefix are adjacent, and so are the inlined copies of one function.
 * - The texts are NUL-terminated and each is stored once, so equal offsets mean equal texts. Offset
 *   0 is "".
 * - A type has one row, however many units repeat it, and a declaration has none.
 *
 * A large index is cached under the binary's build id. A cached file whose sizes do not add up is
 * built again, and a text's offset is checked at each use.
 */
#pragma once

#include "lib/elf/binary.h"

enum index_kind {
	INDEX_FUNCTION, /* a DW_TAG_subprogram that has code */
	INDEX_INLINED, /* a DW_TAG_inlined_subroutine */
	INDEX_VARIABLE, /* one outside any function */
	INDEX_TYPE,
	INDEX_CODELESS /* a function in C that is defined and never inlined, but has no code */
};

struct index_row {
	uint64_t address; /* where a function or an inlined copy is entered; otherwise 0 */
	uint64_t die; /* its die_id() */
	uint64_t outer; /* the die_id() of the out-of-line function that holds the code, or 0 */
	/*
	 * Offsets for dwarf_index_text(). The full name has the namespaces and classes of C++ or
	 * Rust, and is otherwise "".
	 */
	uint32_t name, full_name, file;
	uint32_t line : 28;
	uint32_t kind : 3;
	uint32_t is_external : 1;
};

struct index_rows {
	const struct index_row *items;
	uint32_t count;
};

/* All the rows. The binary must have DWARF, and the first call builds or loads its index. */
struct index_rows dwarf_index_all(struct binary *binary);
/* The rows whose names start with `length` bytes of `name`. Count its NUL for an exact match. */
struct index_rows dwarf_index_find(struct binary *binary, const char *name, size_t length);
/* The text at an offset that a row gives. */
const char *dwarf_index_text(const struct binary *binary, uint32_t text);

struct index_header {
	uint64_t row_count, text_size;
};

/* Scans the DWARF, and returns the index's bytes. */
GBytes *dwarf_index_build(struct binary *binary, bool show_progress);
