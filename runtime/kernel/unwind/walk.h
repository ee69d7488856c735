/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks a program's stack, given its registers, its mappings and a way to read its memory.
 * Freestanding. */
#pragma once

#include "runtime/common/frame_rules.h"

struct image_slot {
	const struct frame_data *data; /* NULL until it is loaded, and then never changed */
	uint32_t number;
	const struct spile_python *python; /* the same, if it holds an interpreter */
};

struct mapping {
	uint64_t start, end;
	uint64_t bias; /* from an offset in the file to an address */
	const struct image_slot *image;
};

enum {
	RULE_CACHE_BITS = 10,
	WALK_BUDGET = 50000, /* instructions of frame data for one stack, which bounds its time */
};

/* For one walk at a time. Start from zeros. */
struct rule_cache {
	struct cached_rules {
		uint64_t origin;
		bool is_missing;
		struct rules rules;
	} entries[1 << RULE_CACHE_BITS];
	uint32_t misses;
};

struct walk {
	uint64_t registers[UNWIND_REGISTERS];
	uint32_t known; /* a bit for each register */
	uint32_t
		in_memory; /* for these, `registers` has the address at which the value was saved */
	bool is_exact; /* as SPILE_FRAME_EXACT */

	const struct mapping *mappings; /* in order, and apart */
	uint32_t mapping_count;
	uint32_t process;
	uint64_t first_stack_pointer; /* as the program started */
	struct rule_cache *cache;
	bool (*read)(uint64_t address, uint64_t *word);
	/* Optional. Gives what a return probe took from that place on the stack, or else 0. */
	uint64_t (*recover)(uint64_t slot);
	uint64_t *stack_pointers; /* optional: gets that of each frame */

	int32_t budget;
	enum spile_stack_ending ending;
};

/* Returns the number of frames, and sets `ending`. */
uint32_t spile_walk(struct walk *walk, struct spile_frame *frames, uint32_t most);
const struct mapping *spile_find_mapping(const struct mapping *mappings, uint32_t count,
					 uint64_t address);

/* For walk.c and expression.c. They set `ending` if they fail. */
bool spile_walk_evaluate(struct walk *walk, const struct frame_data *data, uint32_t expression,
			 const uint64_t *frame_address, uint64_t *result);

static inline bool walk_end(struct walk *walk, enum spile_stack_ending ending)
{
	walk->ending = ending;
	return false;
}

static inline bool walk_read(struct walk *walk, uint64_t address, uint64_t *word)
{
	return walk->read(address, word) || walk_end(walk, SPILE_STACK_UNREADABLE);
}

static inline bool walk_register(struct walk *walk, uint64_t number, uint64_t *value)
{
	if (number >= UNWIND_REGISTERS || !(walk->known >> number & 1))
		return walk_end(walk, SPILE_STACK_NO_RULE);
	*value = walk->registers[number];
	return !(walk->in_memory >> number & 1) || walk_read(walk, *value, value);
}
