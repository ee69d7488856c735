/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a program's functions begin and end, whether or not it is stripped. */
#pragma once

#include "lib/elf/go_binary.h"

/* The code of one FDE of .eh_frame, or else of one symbol. A function's cold part is another. */
struct extent {
	uint64_t start, end;
	const uint8_t *bytes; /* the code, from `start` on */
	bool has_fde; /* false if it is known only by a symbol */
	/* The FDE has an LSDA, so an exception can resume the code where no jump leads. */
	bool has_landing_pads;
	uint64_t next_fde; /* the start of the code of the FDE that follows in .eh_frame, or 0 */
};

/* Finds the extent that holds an address. False if nothing says where the code around it ends. */
bool binary_extent_at(struct binary *binary, uint64_t address, struct extent *extent);

/* Where the code of the FDE that covers the address starts, or 0 if none does. */
uint64_t binary_fde_start(struct binary *binary, uint64_t address);

/* The row of .eh_frame's rules at the address, as a Dwarf_Frame to be freed. NULL if none covers
 * it. */
struct Dwarf_Frame_s *binary_cfi_row_at(struct binary *binary, uint64_t address);
