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
 * A DIE's id is its offset, with flags for .debug_types and for the supplementary ("alt") file that
 * dwz makes, and with the number of its view if it is in split DWARF. It is never 0, and is the
 * same in each run, so it can be cached.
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
/* The line at which it is declared, or 0. */
uint32_t die_line(Dwarf_Die *die);
/*
 * In a type unit, gcc declares a type within its namespaces, and defines it outside them. For such
 * a child of `parent` this gives those names, as in "std::", to be freed. Otherwise it gives NULL.
 */
char *type_unit_scope_of(Dwarf_Die *parent, Dwarf_Die *child);
/* Strips a type of typedefs and qualifiers. Returns false if void is left. */
bool die_peel_type(Dwarf_Die *type, Dwarf_Die *peeled);

/*
 * Gives the unit to pass to dwarf_getsrclines() or dwarf_getsrc_die() for a DIE's code. In split
 * DWARF that is not the DIE's own unit, and it has no other use.
 */
bool die_line_unit(Dwarf_Die *die, Dwarf_Die *unit);
/* The row of the line table that covers an address of the unit's code, or NULL. */
Dwarf_Line *unit_line_at(Dwarf_Die *unit, Dwarf_Addr address);

/*
 * These find the compilation unit that covers an address, and the DW_TAG_subprogram in it that
 * does. The unit is a skeleton only if its split unit cannot be had.
 */
bool unit_die_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit);
bool function_die_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function);
/* Why the split unit that covers an address cannot be had, or NULL. */
const char *unit_problem_at(struct binary *binary, Dwarf_Addr address);

/* Where a function or an inlined copy is entered, or 0 if it has no code. */
uint64_t die_entry_pc(Dwarf_Die *die);
