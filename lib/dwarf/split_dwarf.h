/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Split DWARF, as -gsplit-dwarf makes it. The binary keeps only a skeleton of each unit, with its
 * addresses and its line table. The DIEs are in a split unit, in a .dwo file or a .dwp package.
 *
 * libdw can join the two itself, but Spile never asks it to. It would open whatever a skeleton
 * names, even a FIFO. It reads no package before 0.191, no object file that has both halves, and
 * only the first of gcc's sections of type units. So each split unit gets a libdw handle of its own
 * (a "view"), whose sections are the unit's share of its file and the skeleton's share of the
 * binary's .debug_addr and .debug_ranges. libdw then reads its names, ranges and locations as those
 * of any other unit. Three things lead out of a view, and die.h hides them:
 *
 * - The line table, which also names the files, is the skeleton's. Use die_line_unit(), and never
 *   dwarf_diecu(), to get a unit for dwarf_getsrclines().
 * - A type unit is in a view of its own. Use die_follow() and die_peel_type(), and never
 *   dwarf_formref_die(), dwarf_peel_type() or dwarf_aggregate_size(), to follow DW_AT_type.
 * - An offset means something only within one view, so a DIE's id has the view's number.
 *
 * Never ask dwarf_get_units() or dwarf_cu_info() for the "subdie", which makes libdw open files.
 */
#pragma once

#include "lib/elf/binary.h"

#include <elfutils/libdw.h>

bool unit_is_skeleton(Dwarf_Die *unit);

/* What is known once all of a binary's split units have been looked for. */
struct split_survey {
	uint32_t view_count; /* the views are numbered from 1 */
	uint64_t size; /* of all their units */
	const char *stamp; /* it changes when any of their files does; "" if there are none */
	const char *problem; /* names the files that cannot be used, and why; or NULL */
};

/* The binary must have DWARF. All is 0, "" or NULL unless some of that is split. */
const struct split_survey *split_survey(struct binary *binary);
/*
 * Names the files of an open binary's DWARF that cannot be used, and why: those of split DWARF, and
 * dwz's. It is NULL if the DWARF is whole, or if there is none.
 */
const char *dwarf_missing_parts(struct binary *binary);
/*
 * Notes the binary's skeletons, and tells whether there are any. It opens no file. The functions
 * that take only a DIE need this.
 */
bool split_find_skeletons(struct binary *binary);

/* The handle of a view, or NULL. */
Dwarf *split_view_open(struct binary *binary, uint32_t number);
/* The number of the view that a handle belongs to, or 0. */
uint32_t split_view_number(Dwarf *dwarf);

typedef void unit_visitor(Dwarf_Die *unit, void *data);
/* Visits a view's units. It then frees what libdw has parsed, unless the view was open before. */
void split_view_visit(struct binary *binary, uint32_t number, unit_visitor *visit, void *data);

/*
 * Replaces a skeleton with its split unit. Any other unit stays. If the split unit cannot be had,
 * the skeleton stays, and the result says why. Otherwise it is NULL.
 */
const char *split_unit_of(Dwarf_Die *unit);
/* For a DIE of a skeleton or of its split unit, gives a unit that has their line table. */
bool split_line_unit(Dwarf_Die *die, Dwarf_Die *unit);
/*
 * Gives the operand of DW_OP_constx or DW_OP_GNU_const_index, with which a split unit names a
 * thread-local variable's offset. Returns false if that cannot be told.
 */
bool split_tls_offset(struct binary *binary, Dwarf_Attribute *location, Dwarf_Op *op,
		      uint64_t *offset);
/* Follows a DW_FORM_ref_sig8 of a view. Returns false for any other attribute. */
bool split_follow_signature(Dwarf_Attribute *attribute, Dwarf_Die *type);
