/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a .dwo file or a .dwp package, which both become a list of contributions. A contribution is
 * some units together with their share of each section. A package's index lists them. A .dwo has
 * one for each section of units, since gcc gives each type unit a section of its own.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/elf/section_set.h"

/* A DW_UT_split_compile unit, or its like in GNU's extension of DWARF 4. */
struct split_compile_unit {
	uint64_t id; /* its skeleton has the same */
	Dwarf_Off die;
	size_t low_pc_at; /* where in .debug_info its skeleton's DW_AT_low_pc is to be written */
	bool is_claimed; /* a skeleton has written there */
};

struct contribution {
	struct section_set sections;
	uint32_t number; /* its index in the file's list */
	bool is_prepared;
	LIST(struct split_compile_unit) compile_units; /* once it is prepared */
};

struct split_file {
	struct arena *arena;
	Elf *elf;
	LIST(struct contribution *) contributions;
	/* The contribution that holds each compile unit's id, and each type unit's signature. */
	GHashTable *by_id, *by_signature;
};

/* Reads the file, after which the descriptor may be closed. The error does not name the file. */
struct split_file *split_file_open(struct arena *arena, int descriptor, GError **error);
void split_file_close(struct split_file *file);

/*
 * Finds a compile unit and its contribution, or returns NULL. The contribution is then prepared:
 * its compile units have a DW_AT_low_pc, for the caller to fill in.
 */
struct split_compile_unit *split_file_find_unit(struct split_file *file, uint64_t id,
						struct contribution **contribution);
/* The contribution that holds a type unit, or NULL. */
struct contribution *split_file_find_type(const struct split_file *file, uint64_t signature);
