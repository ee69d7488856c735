/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Unwinds a program's stack, given its registers, its mappings and a way to read its memory. This
 * file, walk.c, short_rules.c, cfi.c and expression.c are freestanding, so the unit tests and the
 * fuzzer run them in user space.
 *
 * A walk holds the registers of one frame, and a step turns them into the caller's:
 *
 * 1. The program counter is looked up among the mappings, which gives an image and an offset in it.
 * 2. The image's CFI gives the row of rules for that offset (cfi.h). Rows are cached, since a
 *    profile meets the same return addresses again and again.
 * 3. The rules are applied. A register that was saved on the stack is only noted by its address,
 *    and is read if a later frame needs it, so the usual step reads one word: the return address.
 *
 * Most frames take a fast path, short_rules.c, which follows only the registers that such frames
 * need. Where it stops before the stack's end, the other registers catch up from the cached rows.
 *
 * Code that has no CFI, such as a JIT compiler's, is stepped over by the port's guesswork
 * (arch_unwind.h), mostly through the frame pointer.
 *
 * The invariants:
 *
 * - The traced process controls the CFI, the stack and the registers, and none of them is trusted.
 *   Every read of memory may fail, and the CFI is read only through a cursor.
 * - A walk's time is bounded, by the caller's limit on frames and by WALK_BUDGET.
 * - A walk neither allocates nor takes a lock, so it can run in an NMI.
 * - Every step that fails sets `ending`, so that a stack which is cut short says why.
 */
#pragma once

#include "runtime/kernel/unwind/row_cache.h"

/* What a walk needs of an image, which is a file that is mapped as code. */
struct image_slot {
	const struct eh_frame *eh_frame; /* NULL until its tables are loaded, and then constant */
	uint32_t number;
	const struct python_image *python; /* set just before, if the file is a part of CPython */
};

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* added to an offset in the file, it gives the address */
	const struct image_slot *image;
};

/* Where a process has mapped code that is in no file. A range may cover more than it must. */
struct generated_code {
	uint32_t count;
	struct code_range {
		uint64_t start, end;
	} ranges[16];
};

enum {
	WALK_BUDGET = 50000, /* call frame instructions and expression operations, for one stack */
};

struct walk {
	/* The current frame. The caller sets these for the innermost one. */
	uint64_t registers[ARCH_DWARF_REGISTERS];
	arch_register_set known; /* those that have a value or, with `in_memory`, an address */
	arch_register_set in_memory; /* for these, `registers` has the address of the saved value */
	bool is_exact; /* the program counter is no return address: see SPILE_FRAME_EXACT */

	/* The process. The caller sets these too. */
	const struct mapping *mappings; /* sorted by address, and disjoint */
	uint32_t mapping_count;
	const struct generated_code *generated; /* or NULL if there is none */
	uint32_t process;
	uint64_t first_stack_pointer; /* as it was when the program started */
	struct row_cache *cache;
	bool (*read)(uint64_t address, uint64_t *word);
	bool is_direct; /* `read` only loads from the current process, so a step may do that itself
			 */
	/* Optional. Returns the return address that a uretprobe took from the stack slot, or 0. */
	uint64_t (*recover)(uint64_t slot);
	uint64_t *stack_pointers; /* receives each frame's stack pointer */

	/* The results. */
	const struct mapping *without_cfi; /* that of the last frame that had none, or NULL */
	int32_t budget; /* what is left of WALK_BUDGET */
	enum spile_stack_ending ending;
};

/* Writes at most `most` frames, the innermost first. Returns their number, and sets `ending`. */
uint32_t spile_walk(struct walk *walk, struct spile_frame *frames, uint32_t most);
/* Returns the mapping that holds the address, or NULL. */
const struct mapping *spile_find_mapping(const struct mapping *mappings, uint32_t count,
					 uint64_t address);

/* The rest is for the unwinder's own files. Each function sets `ending` when it returns false. */

struct short_rule spile_shorten_row(uint64_t origin, const struct cfi_row *row);
/*
 * Adds the callers of `frames[number]`, with their stack pointers, for as long as cached short
 * rules lead to them. Returns the number of the last frame. `*mapping` is the first frame's on
 * entry, and the last one's on return. The walk's registers stay those of the first.
 */
uint32_t spile_follow_short_rules(const struct walk *walk, const struct mapping **mapping,
				  struct spile_frame *frames, uint32_t number, uint32_t most);

/* spile_find_mapping(), for code that may make no call. */
UNWIND_INLINE const struct mapping *search_mappings(const struct mapping *mappings, uint32_t count,
						    uint64_t address)
{
	while (count) {
		const struct mapping *middle = &mappings[count / 2];

		if (address < middle->start) {
			count /= 2;
		} else if (address >= middle->end) {
			mappings = middle + 1;
			count = (count - 1) / 2;
		} else {
			return middle;
		}
	}
	return NULL;
}

static inline bool walk_is_in_generated_code(const struct walk *walk, uint64_t address)
{
	const struct generated_code *code = walk->generated;

	for (uint32_t i = code ? __atomic_load_n(&code->count, __ATOMIC_ACQUIRE) : 0; i--;)
		if (address >= code->ranges[i].start && address < code->ranges[i].end)
			return true;
	return false;
}

/* Evaluates the expression at that offset of the section. If `cfa` is given, it is pushed first. */
bool spile_walk_evaluate(struct walk *walk, const struct eh_frame *section, uint32_t expression,
			 const uint64_t *cfa, uint64_t *result);

static inline bool walk_end(struct walk *walk, enum spile_stack_ending ending)
{
	walk->ending = ending;
	return false;
}

static inline bool walk_read(struct walk *walk, uint64_t address, uint64_t *word)
{
	return walk->read(address, word) || walk_end(walk, SPILE_STACK_UNREADABLE);
}

/* Gives a register's value in the current frame, which it reads from the stack if need be. */
static inline bool walk_register(struct walk *walk, uint64_t number, uint64_t *value)
{
	if (number >= ARCH_DWARF_REGISTERS || !(walk->known >> number & 1))
		return walk_end(walk, SPILE_STACK_NO_RULE);
	*value = walk->registers[number];
	return !(walk->in_memory >> number & 1) || walk_read(walk, *value, value);
}
