/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's sections as ranges of memory, and a libdw handle on any choice of such ranges. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

enum debug_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ADDR,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_CU_INDEX,
	DEBUG_TU_INDEX,
	DEBUG_SECTION_COUNT
};

struct byte_range {
	uint8_t *bytes;
	size_t size;
};

struct section_set {
	struct byte_range each[DEBUG_SECTION_COUNT]; /* empty for a section that is absent */
};

/* Up to `size` bytes from `offset` on. It is empty if the offset is past the end. */
struct byte_range byte_range_slice(struct byte_range whole, uint64_t offset, uint64_t size);

/*
 * Tells which of DWARF's sections this is, or returns DEBUG_SECTION_COUNT. With `is_split`, only
 * those of a .dwo or a .dwp count, and otherwise only the others. One file can have both kinds.
 */
enum debug_section debug_section_kind(Elf *elf, Elf_Scn *section, bool is_split);
/* Gives a section's bytes, uncompressed. On failure, elf_errmsg() says why. */
bool debug_section_read(Elf *elf, Elf_Scn *section, struct byte_range *contents);

/* Returns a handle that reads the ranges where they lie, or NULL. `like` gives the processor. */
Dwarf *section_set_open(const struct section_set *sections, Elf *like);
/* Closes a handle that section_set_open() gave, unless it is NULL. */
void section_set_close(Dwarf *dwarf);
