// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/walk.h"

#include "arch_unwind.h"

const struct mapping *spile_find_mapping(const struct mapping *mappings, uint32_t count,
					 uint64_t address)
{
	return search_mappings(mappings, count, address);
}

static const struct mapping *find_mapping(const struct walk *walk, uint64_t address)
{
	return spile_find_mapping(walk->mappings, walk->mapping_count, address);
}

/* Returns the frame's rule, which it puts in the cache if need be. Returns NULL if the CFI is bad.
 */
static const struct short_rule *find_rule(struct walk *walk, const struct eh_frame *section,
					  struct spile_frame frame)
{
	struct row_cache *cache = walk->cache;
	const struct short_rule *cached;
	uint64_t slot = row_cache_slot(frame.origin);

	if (row_cache_has(cache, frame.origin, &cached))
		return cached;
	/*
	 * A row may go in either way of its set, so that two frames of one stack need not evict
	 * each other for ever. If the first is in use, a hash of the count of misses picks one.
	 */
	if (cache->rules[slot].origin)
		slot ^= ++cache->misses * 0x9e3779b9U >> 31;

	const enum cfi_result result = spile_find_cfi_row(
		section, frame.offset - spile_frame_lag(frame), &cache->rows[slot], &walk->budget);

	if (result == CFI_FOUND)
		cache->rules[slot] = spile_shorten_row(frame.origin, &cache->rows[slot]);
	else
		cache->rules[slot] = (struct short_rule){ result == CFI_MISSING ? frame.origin : 0,
							  .kind = SHORT_RULE_NO_CFI };
	return result == CFI_BAD ? NULL : &cache->rules[slot];
}

/*
 * Applies a row with any kinds of rules. Every rule is in terms of the callee's registers, so no
 * register changes until all are worked out.
 */
static __attribute__((__noinline__)) void apply_rules(struct walk *walk,
						      const struct eh_frame *section,
						      const struct cfi_row *row, uint64_t cfa)
{
	uint64_t values[ARCH_DWARF_REGISTERS];
	arch_register_set known = 0, in_memory = 0;

	for (uint32_t number = 0; number < ARCH_DWARF_REGISTERS; number++) {
		const enum register_rule rule = row->rules[number];
		const int32_t operand = row->operands[number];
		bool found = rule == RULE_OFFSET || rule == RULE_VAL_OFFSET;

		values[number] =
			rule == RULE_SAME_VALUE ? walk->registers[number] : cfa + (uint64_t)operand;
		if (rule == RULE_REGISTER)
			found = walk_register(walk, (uint32_t)operand, &values[number]);
		else if (rule == RULE_EXPRESSION || rule == RULE_VAL_EXPRESSION)
			found = spile_walk_evaluate(walk, section, (uint32_t)operand, &cfa,
						    &values[number]);
		known |= (arch_register_set)found << number;
		in_memory |= (arch_register_set)(rule == RULE_OFFSET || rule == RULE_EXPRESSION)
			     << number;
	}
	__builtin_memcpy(walk->registers, values, sizeof(values));
	walk->known = (walk->known & ~row->changed) | known;
	walk->in_memory = (walk->in_memory & ~row->changed) | in_memory;
}

/*
 * Makes the registers the caller's. Unless the row says otherwise, the caller's stack pointer is
 * the CFA.
 */
static void apply_row(struct walk *walk, const struct eh_frame *section, const struct cfi_row *row,
		      uint64_t cfa)
{
	if (row->has_only_offsets) {
		for (arch_register_set left = row->changed; left; left &= left - 1)
			walk->registers[lowest_register(left)] =
				cfa + (uint64_t)row->operands[lowest_register(left)];
		walk->known |= row->changed;
		walk->in_memory |= row->changed;
	} else {
		apply_rules(walk, section, row, cfa);
	}
	if (!(row->changed & register_bit(ARCH_DWARF_SP))) {
		walk->registers[ARCH_DWARF_SP] = cfa;
		walk->known |= register_bit(ARCH_DWARF_SP);
		walk->in_memory &= ~register_bit(ARCH_DWARF_SP);
	}
	arch_jump_to_return_address(walk);
	walk->is_exact = row->is_signal_frame;
}

static bool step_by_cfi(struct walk *walk, const struct eh_frame *section,
			const struct cfi_row *row)
{
	const uint8_t return_rule = row->rules[ARCH_DWARF_RETURN_ADDRESS];
	uint64_t cfa;

	/* RULE_SAME_VALUE is the only rule below RULE_UNDEFINED, so one comparison covers both. */
	if (ARCH_RETURN_ADDRESS_STAYS_IN_REGISTER ? return_rule == RULE_UNDEFINED :
						    return_rule <= RULE_UNDEFINED)
		return walk_end(walk, return_rule == RULE_SAME_VALUE ? SPILE_STACK_BAD_DATA :
								       SPILE_STACK_WHOLE);
	if (row->cfa_register != CFA_BY_EXPRESSION) {
		if (!walk_register(walk, row->cfa_register, &cfa))
			return false;
		cfa += (uint64_t)row->cfa_operand;
	} else if (!spile_walk_evaluate(walk, section, (uint32_t)row->cfa_operand, NULL, &cfa)) {
		return false;
	}
	apply_row(walk, section, row, cfa);
	return true;
}

/*
 * Recognises the outermost frame without CFI, by its stack pointer. The dynamic loader's entry has
 * no CFI, and just after an exec no image's has been loaded yet.
 */
static bool is_at_first_frame(const struct walk *walk)
{
	return walk->first_stack_pointer - walk->registers[ARCH_DWARF_SP] <= ARCH_ENTRY_STACK_BYTES;
}

/*
 * Steps from `frame` to its caller. `*lacks_cfi` says on entry whether the frame before had no CFI,
 * and on return whether this one has none.
 */
static bool step(struct walk *walk, const struct mapping *mapping, struct spile_frame *frame,
		 bool is_first, bool *lacks_cfi)
{
	const struct eh_frame *section =
		mapping ? __atomic_load_n(&mapping->image->eh_frame, __ATOMIC_ACQUIRE) : NULL;
	const struct short_rule *found = section ? find_rule(walk, section, *frame) : NULL;
	const bool callee_lacked_cfi = *lacks_cfi;

	*lacks_cfi = !found || found->kind == SHORT_RULE_NO_CFI;
	if (!*lacks_cfi) {
		const struct cfi_row *row = row_cache_row(walk->cache, found);

		/*
		 * A signal handler returns to the first instruction of its trampoline, which
		 * follows no call.
		 */
		if (row->is_signal_frame)
			frame->owner |= SPILE_FRAME_EXACT;
		return step_by_cfi(walk, section, row);
	}
	if (is_at_first_frame(walk))
		return walk_end(walk, SPILE_STACK_WHOLE);
	if (mapping && !found)
		return walk_end(walk, section ? SPILE_STACK_BAD_DATA : SPILE_STACK_NO_DATA);
	walk->without_cfi = mapping ?: walk->without_cfi;
	return arch_step_without_cfi(walk, frame->address, is_first, callee_lacked_cfi);
}

/*
 * Brings the registers from frame `first` to frame `last`, which the fast path has reached. That
 * path adds nothing to the cache, so the rows that it used are still there.
 */
static void catch_up(struct walk *walk, const struct spile_frame *frames, uint32_t first,
		     uint32_t last)
{
	const struct short_rule *rule;

	for (uint32_t i = first; i < last && row_cache_has(walk->cache, frames[i].origin, &rule);
	     i++)
		apply_row(walk, NULL, row_cache_row(walk->cache, rule),
			  walk->stack_pointers[i + 1]);
}

static bool is_known_as_outermost(const struct walk *walk, struct spile_frame frame)
{
	const struct short_rule *rule;

	return row_cache_has(walk->cache, frame.origin, &rule) &&
	       rule->kind == SHORT_RULE_OUTERMOST;
}

uint32_t spile_walk(struct walk *walk, struct spile_frame *frames, uint32_t most)
{
	const struct mapping *mapping = NULL;
	bool lacks_cfi = false;
	uint32_t count = 0;
	uint64_t address;

	walk->budget = WALK_BUDGET;
	walk->without_cfi = NULL;
	while (walk_register(walk, ARCH_DWARF_PC, &address)) {
		const uint32_t exact = walk->is_exact ? SPILE_FRAME_EXACT : 0;
		struct spile_frame *frame = &frames[count];

		if (!address || count == most) {
			walk->ending = address ? SPILE_STACK_TOO_DEEP :
				       count   ? SPILE_STACK_WHOLE :
						 SPILE_STACK_NO_RULE;
			break;
		}
		/*
		 * A return address may lie just past its function, so the byte before it is looked
		 * up.
		 */
		if (!mapping || address - !exact - mapping->start >= mapping->end - mapping->start)
			mapping = find_mapping(walk, address - !exact);
		/* A uretprobe's trampoline is in no image. */
		if (!mapping && walk->recover && walk->in_memory & register_bit(ARCH_DWARF_PC)) {
			address = walk->recover(walk->registers[ARCH_DWARF_PC]) ?: address;
			mapping = find_mapping(walk, address - !exact);
		}
		frame->address = address;
		frame->owner = exact | (mapping ? SPILE_FRAME_IN_IMAGE | mapping->image->number :
						  SPILE_FRAME_IN_PROCESS | walk->process);
		frame->offset = mapping ? (uint32_t)(address - mapping->bias) : 0;
		if (walk_register(walk, ARCH_DWARF_SP, &walk->stack_pointers[count]) && mapping &&
		    walk->is_direct) {
			const uint32_t first = count;

			count = spile_follow_short_rules(walk, &mapping, frames, first, most);
			frame = &frames[count];
			if (is_known_as_outermost(walk, *frame)) {
				walk->ending = SPILE_STACK_WHOLE;
				return count + 1;
			}
			catch_up(walk, frames, first, count);
			lacks_cfi &= count == first;
		}
		if (!step(walk, mapping, frame, !count++, &lacks_cfi))
			break;
	}
	return count;
}
