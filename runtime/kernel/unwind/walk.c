// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/walk.h"

enum {
	WORD = sizeof(uint64_t),
	/* How far into a function that has no frame data it can still have pushed nothing. */
	LONGEST_LEAF = 256,
	LARGEST_FRAME = 1 << 20,
};

#define BIT_OF(number) (1U << (number))

const struct mapping *spile_find_mapping(const struct mapping *mappings, uint32_t count,
					 uint64_t address)
{
	for (uint32_t low = 0; low < count;) {
		const uint32_t middle = (low + count) / 2;

		if (address < mappings[middle].start)
			count = middle;
		else if (address >= mappings[middle].end)
			low = middle + 1;
		else
			return &mappings[middle];
	}
	return NULL;
}

static const struct mapping *find_mapping(const struct walk *walk, uint64_t address)
{
	return spile_find_mapping(walk->mappings, walk->mapping_count, address);
}

/* Returns NULL if the data is bad. */
static const struct cached_rules *find_rules(struct walk *walk, const struct frame_data *data,
					     struct spile_frame frame)
{
	struct rule_cache *cache = walk->cache;
	const uint64_t slot = frame.origin * 0x9e3779b97f4a7c15ULL >> (64 - RULE_CACHE_BITS);
	struct cached_rules *entry = &cache->entries[slot];

	if (entry->origin == frame.origin)
		return entry;
	if (cache->entries[slot ^ 1].origin == frame.origin)
		return &cache->entries[slot ^ 1];
	/* Either of two places will do, so that two frames of one stack need not evict each other.
	 */
	if (entry->origin)
		entry = &cache->entries[slot ^ (++cache->misses * 0x9e3779b9U >> 31)];

	const enum rules_result result = spile_decode_rules(
		data, frame.offset - spile_frame_lag(frame), &entry->rules, &walk->budget);

	entry->origin = result == RULES_BAD ? 0 : frame.origin;
	entry->is_missing = result == RULES_MISSING;
	return result == RULES_BAD ? NULL : entry;
}

/* Every rule is in terms of the registers as they were, so none changes until all are worked out.
 */
static __attribute__((__noinline__)) void apply_rules(struct walk *walk,
						      const struct frame_data *data,
						      const struct rules *rules,
						      uint64_t frame_address)
{
	uint64_t values[UNWIND_REGISTERS];
	uint32_t known = 0, in_memory = 0;

	for (uint32_t number = 0; number < UNWIND_REGISTERS; number++) {
		const enum rule_kind kind = rules->kinds[number];
		const int32_t operand = rules->values[number];
		bool found = kind == RULE_AT_OFFSET || kind == RULE_IS_OFFSET;

		values[number] = kind == RULE_SAME ? walk->registers[number] :
						     frame_address + (uint64_t)operand;
		if (kind == RULE_IN_REGISTER)
			found = walk_register(walk, (uint32_t)operand, &values[number]);
		else if (kind == RULE_AT_EXPRESSION || kind == RULE_IS_EXPRESSION)
			found = spile_walk_evaluate(walk, data, (uint32_t)operand, &frame_address,
						    &values[number]);
		known |= (uint32_t)found << number;
		in_memory |= (uint32_t)(kind == RULE_AT_OFFSET || kind == RULE_AT_EXPRESSION)
			     << number;
	}
	__builtin_memcpy(walk->registers, values, sizeof(values));
	walk->known = (walk->known & ~rules->changed) | known;
	walk->in_memory = (walk->in_memory & ~rules->changed) | in_memory;
}

/* A saved register is read only if a later frame turns out to need it. */
static bool step_by_rules(struct walk *walk, const struct frame_data *data,
			  const struct rules *rules)
{
	uint64_t frame_address;

	if (rules->kinds[UNWIND_IP] <= RULE_UNDEFINED)
		return walk_end(walk,
				rules->kinds[UNWIND_IP] ? SPILE_STACK_WHOLE : SPILE_STACK_BAD_DATA);
	if (rules->frame_register != UNWIND_BY_EXPRESSION) {
		if (!walk_register(walk, rules->frame_register, &frame_address))
			return false;
		frame_address += (uint64_t)rules->frame_value;
	} else if (!spile_walk_evaluate(walk, data, (uint32_t)rules->frame_value, NULL,
					&frame_address)) {
		return false;
	}
	if (rules->is_plain) {
		for (uint32_t left = rules->changed; left; left &= left - 1)
			walk->registers[__builtin_ctz(left)] =
				frame_address + (uint64_t)rules->values[__builtin_ctz(left)];
		walk->known |= rules->changed;
		walk->in_memory |= rules->changed;
	} else {
		apply_rules(walk, data, rules, frame_address);
	}
	if (!(rules->changed & BIT_OF(UNWIND_SP))) {
		walk->registers[UNWIND_SP] = frame_address;
		walk->known |= BIT_OF(UNWIND_SP);
		walk->in_memory &= ~BIT_OF(UNWIND_SP);
	}
	walk->is_exact = rules->is_signal;
	return true;
}

/* Whether a call ends there. `target` is where it leads, or 0 for an indirect one. */
static bool follows_call(const struct walk *walk, uint64_t address, uint64_t *target)
{
	uint64_t code;

	*target = 0;
	if (!walk->read(address - WORD, &code))
		return false;
	if ((uint8_t)(code >> 24) == 0xe8) {
		*target = address + (uint64_t)((int64_t)code >> 32);
		return true;
	}
	for (uint32_t shift = 8; shift < 56; shift += 8)
		if ((code >> shift & 0x38ff) == 0x10ff)
			return true;
	return false;
}

static bool return_through(struct walk *walk, uint64_t slot, uint32_t also_known)
{
	walk->registers[UNWIND_IP] = slot;
	walk->registers[UNWIND_SP] = slot + WORD;
	walk->known = BIT_OF(UNWIND_IP) | BIT_OF(UNWIND_SP) | also_known;
	walk->in_memory = (walk->in_memory | BIT_OF(UNWIND_IP)) & ~BIT_OF(UNWIND_SP);
	walk->is_exact = false;
	return true;
}

static bool is_frame_pointer(const struct walk *walk, uint64_t pointer, uint64_t stack)
{
	uint64_t caller, target;

	return pointer - stack < LARGEST_FRAME && !(pointer % WORD) &&
	       walk->read(pointer + WORD, &caller) &&
	       (find_mapping(walk, caller) || follows_call(walk, caller, &target) ||
		(walk->recover && walk->recover(pointer + WORD)));
}

/* For Go, JIT code and the odd piece of assembly. */
static __attribute__((__noinline__)) bool step_without_rules(struct walk *walk, uint64_t address,
							     bool is_first, bool chains)
{
	uint64_t stack, pointer = 1, top, target;

	if (!walk_register(walk, UNWIND_SP, &stack))
		return false;

	const bool may_be_leaf = (is_first || walk->is_exact) && walk->read(stack, &top) &&
				 follows_call(walk, top, &target);

	if (may_be_leaf && address - target < LONGEST_LEAF)
		return return_through(walk, stack, walk->known);
	if (walk_register(walk, UNWIND_BP, &pointer) && is_frame_pointer(walk, pointer, stack)) {
		walk->registers[UNWIND_BP] = pointer;
		walk->in_memory |= BIT_OF(UNWIND_BP);
		return return_through(walk, pointer + WORD, BIT_OF(UNWIND_BP));
	}
	if (may_be_leaf)
		return return_through(walk, stack, walk->known);
	return walk_end(walk, !pointer && chains ? SPILE_STACK_WHOLE : SPILE_STACK_NO_RULE);
}

/* The dynamic loader's entry has no frame data, and at an exec none has been loaded yet. */
static bool is_at_first_frame(const struct walk *walk)
{
	return walk->first_stack_pointer - walk->registers[UNWIND_SP] <= 2 * (uint64_t)WORD;
}

static bool step(struct walk *walk, const struct mapping *mapping, struct spile_frame *frame,
		 bool is_first, bool *chains)
{
	const struct frame_data *data =
		mapping ? __atomic_load_n(&mapping->image->data, __ATOMIC_ACQUIRE) : NULL;
	const struct cached_rules *found = data ? find_rules(walk, data, *frame) : NULL;
	const bool chained = *chains;

	*chains = !found || found->is_missing;
	if (!*chains) {
		/* A signal handler returns to the very start of its trampoline. */
		if (found->rules.is_signal)
			frame->owner |= SPILE_FRAME_EXACT;
		return step_by_rules(walk, data, &found->rules);
	}
	if (is_at_first_frame(walk))
		return walk_end(walk, SPILE_STACK_WHOLE);
	if (mapping && !found)
		return walk_end(walk, data ? SPILE_STACK_BAD_DATA : SPILE_STACK_NO_DATA);
	return step_without_rules(walk, frame->address, is_first, chained);
}

uint32_t spile_walk(struct walk *walk, struct spile_frame *frames, uint32_t most)
{
	const struct mapping *mapping = NULL;
	bool chains = false;
	uint32_t count = 0;
	uint64_t address;

	walk->budget = WALK_BUDGET;
	while (walk_register(walk, UNWIND_IP, &address)) {
		const uint32_t exact = walk->is_exact ? SPILE_FRAME_EXACT : 0;
		struct spile_frame *frame = &frames[count];

		if (!address || count == most) {
			walk->ending = address ? SPILE_STACK_TOO_DEEP :
				       count   ? SPILE_STACK_WHOLE :
						 SPILE_STACK_NO_RULE;
			break;
		}
		if (!mapping || address - !exact - mapping->start >= mapping->end - mapping->start)
			mapping = find_mapping(walk, address - !exact);
		if (!mapping && walk->recover && walk->in_memory & BIT_OF(UNWIND_IP)) {
			address = walk->recover(walk->registers[UNWIND_IP]) ?: address;
			mapping = find_mapping(walk, address - !exact);
		}
		frame->address = address;
		frame->owner = exact | (mapping ? SPILE_FRAME_IN_IMAGE | mapping->image->number :
						  SPILE_FRAME_IN_PROCESS | walk->process);
		frame->offset = mapping ? (uint32_t)(address - mapping->bias) : 0;
		if (walk->stack_pointers)
			walk_register(walk, UNWIND_SP, &walk->stack_pointers[count]);
		if (!step(walk, mapping, frame, !count++, &chains))
			break;
	}
	return count;
}
