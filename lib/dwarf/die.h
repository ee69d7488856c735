/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Small readers of DWARF's debugging information entries (DIEs). Addresses here are the DWARF's
 * own, without the binary's dwarf_bias.
 */
#pragma once

#include "lib/elf/binary.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Bounds every walk down a damaged file's references. */
enum {
	DEEPEST_DIE = 100
};

#define FOR_EACH_CHILD(child, parent)                                                      \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

/*
 * A DIE's id is its offset, with a flag if it is in the supplementary ("alt") file that dwz makes.
 * It is never 0, and is the same in each run, so it can be cached.
 */
uint64_t die_id(Dwarf *dwarf, Dwarf_Die *die);
/* Returns false for an id of 0. */
bool die_by_id(struct binary *binary, uint64_t id, Dwarf_Die *die);

/*
 * These read an attribute of the DIE, or else of its DW_AT_abstract_origin or DW_AT_specification.
 * die_number() returns `instead` if there is none.
 */
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t instead);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
/* The path that DW_AT_decl_file names, or that `attribute` does. It is "" if it is not known. */
const char *die_file(Dwarf_Die *die);
const char *die_file_in(Dwarf_Die *die, unsigned int attribute);

/*
 * These find the compilation unit that covers an address, and the DW_TAG_subprogram in it that
 * does.
 */
bool unit_die_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit);
bool function_die_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function);

/* Where a function or an inlined copy is entered, or 0 if it has no code. */
uint64_t die_entry_pc(Dwarf_Die *die);
