/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small readers of DWARF entries, for the files of this folder. */
#pragma once

#include "lib/elf/binary.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Bounds every walk down a damaged file's references. */
enum {
	DEEPEST_ENTRY = 100
};

#define FOR_EACH_CHILD(child, parent)                                                      \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

/* An entry's offset, with a flag if it is in the file that dwz shares. Never 0. */
uint64_t entry_id(Dwarf *dwarf, Dwarf_Die *entry);
bool entry_by_id(struct binary *binary, uint64_t id, Dwarf_Die *entry);

/* These look at its abstract origin and its specification too. */
bool entry_follow(Dwarf_Die *entry, unsigned int attribute, Dwarf_Die *target);
uint64_t entry_number(Dwarf_Die *entry, unsigned int attribute, uint64_t instead);
bool entry_flag(Dwarf_Die *entry, unsigned int attribute);
/* "" if it is not known. */
const char *entry_file(Dwarf_Die *entry);
const char *entry_file_in(Dwarf_Die *entry, unsigned int attribute);

/* The address is the DWARF's own, without the bias. */
bool entry_unit_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit);
bool entry_function_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function);

/* Where a function or an inlined copy is entered, or 0 if it has no code. */
uint64_t entry_start(Dwarf_Die *entry);
