/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the entries of an .eh_frame section, which holds DWARF's call frame information (CFI).
 *
 * The section is a sequence of entries of two kinds. A frame description entry (FDE) covers one
 * range of code, usually a function. It points back to a common information entry (CIE), which
 * holds what many FDEs share. Each ends with call frame instructions, which
 * runtime/kernel/unwind/cfi.c runs. DWARF 5 defines all this in section 6.4, and the Linux Standard
 * Base adds .eh_frame's augmentations and pointer encodings.
 *
 * The bytes come from a file that anyone may have crafted, so every read is bounded.
 */
#pragma once

#include "runtime/common/cursor.h"
#include "runtime/common/stack.h"

struct eh_frame {
	/* The FDEs, sorted by the offsets of their code in the file. Only cfi.c needs this. */
	const struct spile_function_entry *index;
	const uint8_t *bytes;
	uint32_t index_count, size;
};

struct cie {
	uint64_t code_alignment_factor, data_alignment_factor;
	uint64_t return_address_register;
	uint8_t address_encoding; /* the DW_EH_PE_* of its FDEs' addresses */
	bool has_augmentation_data; /* the augmentation starts with 'z' */
	bool is_signal_frame; /* the augmentation has 'S' */
	struct cursor initial_instructions;
};

struct fde {
	struct cie cie;
	uint64_t initial_location; /* the address of its code, if the section were at address 0 */
	uint64_t address_range; /* the size of its code */
	struct cursor
		instructions; /* `failed` is set if the augmentation data overruns the entry */
};

/* Reads the FDE at `offset` in the section, and its CIE. Returns false if either is malformed. */
bool spile_read_fde(const struct eh_frame *section, uint32_t offset, struct fde *fde);

/*
 * Finds the next well-formed FDE that covers any code, from offset `*at` on, and moves `*at` past
 * it. Gives its offset, and the address of its code if the section is at `section_address`. Returns
 * false at the end of the section. An FDE whose return address is not in `return_column` is passed
 * over, since no module can use it and older ones take it for damage.
 */
bool spile_next_fde(const struct eh_frame *section, uint64_t section_address,
		    uint32_t return_column, uint32_t *at, uint32_t *fde_offset, uint64_t *address);
