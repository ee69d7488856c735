// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel knows a uprobe and its semaphore only by their offsets in the file. That is not enough
 * where segments share a page of the file, as those of lld and mold do, since the page is then
 * mapped twice:
 *
 * - The kernel raises the counter in the first writable mapping of its page. That is the RELRO
 *   segment's copy, which the program never reads.
 * - It puts the breakpoint into each read-only mapping of the mark's page. It raises the counter
 *   once for all those that come before the data is mapped, but lowers it once for each.
 *
 * A uprobe also has room for only one semaphore. In all these cases the runtime raises the
 * semaphore itself, by its address.
 */
#include "lib/elf/semaphores.h"

#include <gelf.h>

enum {
	SEMAPHORE_SIZE = sizeof(uint16_t)
};

static bool find_segment(struct binary *binary, uint32_t type, uint64_t address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type &&
		    (type != PT_LOAD || address - segment->p_vaddr < segment->p_memsz))
			return true;
	return false;
}

/* Counts the segments that have all these flags and map the page at this offset of the file. */
static uint32_t count_mappings(struct binary *binary, uint64_t offset, uint32_t flags)
{
	const uint64_t page_size = binary->arch->abi.page_size, page = offset / page_size;
	uint32_t count = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		count += segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
			 segment.p_filesz && page >= segment.p_offset / page_size &&
			 page <= (segment.p_offset + segment.p_filesz - 1) / page_size;
	return count;
}

static bool suits_kernel(struct binary *binary, mark_list all, const struct mark *mark)
{
	uint64_t offset;

	LIST_FOR_EACH(other, all)
		if (other.address == mark->address && other.semaphore != mark->semaphore)
			return false;
	return mark->address < mark->semaphore &&
	       binary_offset_of(binary, mark->address, &offset) &&
	       count_mappings(binary, offset, 0) == 1;
}

struct semaphore_plan plan_semaphore(struct binary *binary, mark_list all, const struct mark *mark)
{
	struct semaphore_plan plan = { 0 };
	GElf_Phdr data, relro;

	if (!find_segment(binary, PT_LOAD, mark->semaphore, &data) || !(data.p_flags & PF_W))
		return (struct semaphore_plan){ .problem = "it is not in writable memory" };
	if (mark->semaphore % SEMAPHORE_SIZE)
		return (struct semaphore_plan){ .problem = "it is not aligned" };

	const bool is_in_file = mark->semaphore - data.p_vaddr < data.p_filesz;
	const bool has_relro = find_segment(binary, PT_GNU_RELRO, 0, &relro);

	if (has_relro && mark->semaphore - relro.p_vaddr < relro.p_memsz)
		return (struct semaphore_plan){ .problem = "it is not in writable memory" };
	/*
	 * The loader clears .bss after mapping it, and only its mprotect() shows that it is done.
	 */
	if (!is_in_file && !(has_relro && data.p_filesz))
		return (struct semaphore_plan){
			.problem = "it is in .bss; define it in the section \".probes\""
		};
	plan.data_address = is_in_file ? mark->semaphore : data.p_vaddr + data.p_filesz - 1;
	plan.data_offset = plan.data_address - data.p_vaddr + data.p_offset;
	plan.is_left_to_kernel = is_in_file && count_mappings(binary, plan.data_offset, PF_W) == 1;
	/* The two ways of raising do not mix, so all the marks of a semaphore go the same way. */
	LIST_FOR_EACH(sharer, all)
		if (sharer.semaphore == mark->semaphore && !suits_kernel(binary, all, &sharer))
			plan.is_left_to_kernel = false;
	return plan;
}
