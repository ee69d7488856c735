// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/extents.h"

#include "lib/elf/functions.h"
#include "runtime/common/eh_frame.h"

#include <elfutils/libdwfl.h>
#include <string.h>

struct fde_start {
	/* Where the FDE's code starts, and where that of the next FDE in .eh_frame does. */
	uint64_t start, next_start;
	uint32_t offset; /* in .eh_frame */
};

struct fde_index {
	LIST(struct fde_start) fdes; /* in the order of their code */
	struct section eh_frame;
	Dwarf_CFI *cfi; /* or NULL */
	Dwarf_Addr bias;
};

static int compare_starts(const void *left, const void *right)
{
	const struct fde_start *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static const struct fde_index *index_of(struct binary *binary)
{
	if (binary->fde_index)
		return binary->fde_index;

	struct fde_index *index = binary->fde_index = ARENA_NEW(binary->arena, struct fde_index);
	struct section *frames = &index->eh_frame;

	if (!binary_section_named(binary, ".eh_frame", frames) || !frames->bytes ||
	    frames->size > INT32_MAX)
		return index;

	const struct eh_frame data = { .bytes = frames->bytes, .size = (uint32_t)frames->size };
	struct fde_start fde = { 0 };

	index->cfi = dwfl_module_eh_cfi(binary->module, &index->bias);
	for (uint32_t at = 0;
	     spile_next_fde(&data, frames->address, binary->arch->registers.return_column, &at,
			    &fde.offset, &fde.start);) {
		if (index->fdes.count)
			index->fdes.items[index->fdes.count - 1].next_start = fde.start;
		LIST_APPEND(binary->arena, index->fdes, fde);
	}
	if (index->fdes.count)
		qsort(index->fdes.items, index->fdes.count, sizeof(fde), compare_starts);
	return index;
}

/* The row of call frame information for an address, to be freed, or NULL. */
static Dwarf_Frame *frame_at(const struct fde_index *index, uint64_t address)
{
	Dwarf_Frame *frame = NULL;

	return index->cfi && !dwarf_cfi_addrframe(index->cfi, address - index->bias, &frame) ?
		       frame :
		       NULL;
}

static bool has_frame(const struct fde_index *index, uint64_t address)
{
	g_autofree Dwarf_Frame *frame = frame_at(index, address);

	return frame;
}

/*
 * libdw tells where a row ends, but not where its FDE does, so the end is found by bisection. The
 * FDE covers `inside`, and no other starts before `limit`.
 */
static uint64_t find_fde_end(const struct fde_index *index, uint64_t inside, uint64_t limit)
{
	while (inside + 1 < limit) {
		const uint64_t middle = inside + (limit - inside) / 2;

		if (has_frame(index, middle))
			inside = middle;
		else
			limit = middle;
	}
	return limit;
}

/*
 * Whether the FDE's CIE says that it has a language-specific data area, which lists landing pads.
 */
static bool has_lsda(struct binary *binary, const struct fde_index *index, uint32_t offset)
{
	const unsigned char *identity = (const unsigned char *)elf_getident(binary->elf, NULL);
	Elf_Data *data = elf_getdata(elf_getscn(binary->elf, index->eh_frame.number), NULL);
	Dwarf_CFI_Entry fde, cie;
	Dwarf_Off next;

	return !dwarf_next_cfi(identity, data, true, offset, &next, &fde) &&
	       !dwarf_cfi_cie_p(&fde) &&
	       !dwarf_next_cfi(identity, data, true, fde.fde.CIE_pointer, &next, &cie) &&
	       dwarf_cfi_cie_p(&cie) && strchr(cie.cie.augmentation, 'L');
}

/* Returns the FDE that covers the address, or NULL. */
static const struct fde_start *find_fde(const struct fde_index *index, uint64_t address)
{
	uint32_t above = 0;

	for (uint32_t high = index->fdes.count; above < high;) {
		const uint32_t middle = above + (high - above) / 2;

		if (index->fdes.items[middle].start <= address)
			above = middle + 1;
		else
			high = middle;
	}
	return above && has_frame(index, address) ? &index->fdes.items[above - 1] : NULL;
}

uint64_t binary_fde_start(struct binary *binary, uint64_t address)
{
	const struct fde_start *fde = find_fde(index_of(binary), address);

	return fde ? fde->start : 0;
}

static bool find_by_fde(struct binary *binary, uint64_t address, uint64_t limit,
			struct extent *extent)
{
	const struct fde_index *index = index_of(binary);
	const struct fde_start *fde = find_fde(index, address);

	if (!fde)
		return false;
	if (fde + 1 < index->fdes.items + index->fdes.count)
		limit = MIN(limit, fde[1].start);
	*extent = (struct extent){ fde->start, find_fde_end(index, address, limit), .has_fde = true,
				   .has_landing_pads = has_lsda(binary, index, fde->offset),
				   .next_fde = fde->next_start };
	return true;
}

bool binary_extent_at(struct binary *binary, uint64_t address, struct extent *extent)
{
	struct section section;

	if (!binary_section_at(binary, address, &section) || !section.is_code || !section.bytes)
		return false;

	const uint64_t limit = section.address + section.size;

	if (!find_by_fde(binary, address, limit, extent)) {
		const struct symbol *function = binary_function_at(binary, address);

		if (!function)
			return false;
		*extent = (struct extent){ .start = function->address,
					   .end = MIN(function->address + function->size, limit) };
	}
	extent->start = MAX(extent->start, section.address);
	extent->bytes = section.bytes + (extent->start - section.address);
	return address < extent->end;
}

struct Dwarf_Frame_s *binary_cfi_row_at(struct binary *binary, uint64_t address)
{
	return frame_at(index_of(binary), address);
}
