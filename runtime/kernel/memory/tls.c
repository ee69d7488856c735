// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds a thread's block of a file's thread-local storage (TLS).
 *
 * The loader numbers each file that has TLS with a module id, and each thread has a dynamic thread
 * vector (DTV) that points to its block for each id. All of that is in the process's own memory,
 * and is read as any other user memory is.
 */
#include "arch_cpu.h"
#include "runtime/kernel/memory/link_maps.h"

#include <linux/elf.h>

/* glibc's. lib/elf/loader_layout.c checks these layouts. */
struct slotinfo_list {
	u64 length, next; /* and then `length` of struct slotinfo */
};

struct slotinfo {
	u64 generation; /* of the loader's tables, when the file got the id */
	u64 map;
};

/* An entry of glibc's DTV. That at -1 holds the highest id, and that at 0 the DTV's generation. */
struct dtv_entry {
	u64 value, to_free;
};

#define GLIBC_UNALLOCATED U64_MAX

/* The start of musl's struct dso. */
struct musl_dso {
	struct link_map map;
	u64 segments;
	u32 segment_count;
};

int64_t spile_thread_pointer(struct spile_context *c)
{
	return c->task == current ? arch_thread_pointer() : arch_pthread_self(c->task);
}

int64_t spile_thread_pointer_in(struct spile_context *c, int64_t program)
{
	const struct mm_struct *memory = spile_memory_of(c);

	/* A program that was started by running its loader is only among the mappings. */
	if (!memory || !spile_runs_program(memory, spile_file(program)))
		spile_file_address(c, program, 0);
	return spile_thread_pointer(c);
}

static u64 fail_for_no_block(struct spile_context *c, u32 file)
{
	if (!spile_unwinding(c))
		spile_fail(c, "this thread has not allocated the thread-local variables of %pD yet",
			   spile_file(file)->file);
	return 0;
}

static bool fetch_dtv(struct spile_context *c, u64 *dtv)
{
	return fetch_from_user(c, dtv, arch_dtv_slot(spile_thread_pointer(c)), sizeof(*dtv));
}

static bool fetch_slotinfo(struct spile_context *c, u64 head, u64 id, struct slotinfo *slot)
{
	struct slotinfo_list list;
	u64 at;

	if (!fetch_from_user(c, &at, head, sizeof(at)))
		return false;
	for (u32 steps = 0; at && steps < MOST_LINKS; steps++, at = list.next) {
		if (!fetch_from_user(c, &list, at, sizeof(list)))
			return false;
		if (id < list.length)
			return fetch_from_user(c, slot, at + sizeof(list) + id * sizeof(*slot),
					       sizeof(*slot));
		id -= list.length;
	}
	return false;
}

/*
 * A file that is loaded at the start, or that uses the initial-exec model, has a block at the same
 * offset in every thread. Any other's is allocated at a thread's first use. dlclose() frees an id
 * but leaves the threads' entries, so one counts only if the DTV is no older than the id.
 */
int64_t spile_glibc_tls_block(struct spile_context *c, int64_t map, int64_t file,
			      int64_t slotinfo_list, int64_t modid_offset, int64_t static_offset)
{
	struct dtv_entry header[2];
	struct slotinfo slot;
	u64 id, dtv, block;
	s64 offset;

	if (!fetch_from_user(c, &offset, map + static_offset, sizeof(offset)))
		return 0;
	if (offset > 0)
		return arch_static_tls_block(spile_thread_pointer(c), offset);
	if (fetch_from_user(c, &id, map + modid_offset, sizeof(id)) && id &&
	    fetch_slotinfo(c, slotinfo_list, id, &slot) && slot.map == map && fetch_dtv(c, &dtv) &&
	    fetch_from_user(c, header, dtv - sizeof(*header), sizeof(header)) &&
	    id <= header[0].value && slot.generation <= header[1].value &&
	    fetch_from_user(c, &block, dtv + id * sizeof(*header), sizeof(block)) && block &&
	    block != GLIBC_UNALLOCATED)
		return block;
	return fail_for_no_block(c, file);
}

static bool has_tls(struct spile_context *c, const struct musl_dso *dso)
{
	Elf64_Phdr segment;

	for (u32 i = 0; i < min_t(u32, dso->segment_count, U8_MAX); i++) {
		if (!fetch_from_user(c, &segment, dso->segments + i * sizeof(segment),
				     sizeof(segment)))
			return false;
		if (segment.p_type == PT_TLS)
			return true;
	}
	return false;
}

/*
 * musl never unloads a file, and gives ids from 1 in the order of its list. It allocates every
 * thread's block as it loads the file. The first word of a DTV holds the highest id.
 */
int64_t spile_musl_tls_block(struct spile_context *c, int64_t map, int64_t file)
{
	struct musl_dso dso;
	u64 id = 0, highest, dtv, block;

	for (u64 at = map, steps = 0; at && steps < MOST_LINKS; at = dso.map.l_prev, steps++) {
		if (!fetch_from_user(c, &dso, at, sizeof(dso)))
			return 0;
		id += has_tls(c, &dso);
	}
	if (id && fetch_dtv(c, &dtv) && fetch_from_user(c, &highest, dtv, sizeof(highest)) &&
	    id <= highest && fetch_from_user(c, &block, dtv + id * sizeof(block), sizeof(block)) &&
	    block)
		return block;
	return fail_for_no_block(c, file);
}
