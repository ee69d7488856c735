// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The fast path of a walk, over frames whose short rules (row_cache.h) are cached.
 *
 * It follows only the stack pointer, the frame pointer and the return address. It never decides why
 * a stack ends: at anything unusual it stops, and walk.c takes that step.
 */
#include "runtime/kernel/unwind/walk.h"

/*
 * The whole loop is one section of access to user memory, since opening one costs more than a step
 * does. The kernel allows no call within such a section. The tests read through the walk's hook.
 */
#ifdef __KERNEL__
#include <linux/nospec.h>
#include <linux/uaccess.h>

/* The array_index_mask_nospec() of older kernels does not assemble with so large a constant. */
UNWIND_INLINE uint64_t access_limit(void)
{
	uint64_t limit = TASK_SIZE_MAX - PAGE_SIZE;

	OPTIMIZER_HIDE_VAR(limit);
	return limit;
}

#define begin_access(limit) user_read_access_begin((const void __user *)NULL, (limit) + sizeof(u64))
#define end_access() user_read_access_end()

/* The program chooses the address, so the bound must hold under speculation too. */
UNWIND_INLINE bool load(const struct walk *walk, uint64_t limit, uint64_t address, uint64_t *word)
{
	if (address >= limit)
		return false;
	address &= array_index_mask_nospec(address, limit);
	unsafe_get_user(*word, (const u64 __user *)address, faulted);
	return true;
faulted:
	return false;
}
#else
#define access_limit() UINT64_MAX
#define begin_access(limit) true
#define end_access()
#define load(walk, limit, address, word) ((address) < (limit) && (walk)->read(address, word))
#endif

struct short_rule spile_shorten_row(uint64_t origin, const struct cfi_row *row)
{
	const bool saves_fp = row->changed & register_bit(ARCH_DWARF_FP);
	const int32_t fp_offset = saves_fp ? row->operands[ARCH_DWARF_FP] : 0;
	const int32_t return_offset = row->operands[ARCH_DWARF_RETURN_ADDRESS];
	const uint8_t return_rule = row->rules[ARCH_DWARF_RETURN_ADDRESS];
	struct short_rule rule = { origin, row->cfa_operand, (int16_t)fp_offset,
				   (int8_t)return_offset, SHORT_RULE_NEEDS_ROW };
	const bool fits = rule.fp_offset == fp_offset && saves_fp == !!fp_offset &&
			  rule.return_offset == return_offset;
	const bool is_plain = fits && row->has_only_offsets && return_rule == RULE_OFFSET &&
			      !(row->changed & register_bit(ARCH_DWARF_SP));

	if (row->is_signal_frame)
		return rule;
	if (return_rule == RULE_UNDEFINED)
		rule.kind = SHORT_RULE_OUTERMOST;
	else if (is_plain && row->cfa_register == ARCH_DWARF_SP)
		rule.kind = SHORT_RULE_FROM_SP;
	else if (is_plain && row->cfa_register == ARCH_DWARF_FP)
		rule.kind = SHORT_RULE_FROM_FP;
	return rule;
}

/* What the loop needs of a mapping, in the form that takes the fewest instructions. */
struct return_range {
	uint64_t start, size; /* of the return addresses whose calls are in the mapping */
	uint64_t origin_of_zero; /* gives a frame's origin, when added to its shifted address */
};

UNWIND_INLINE struct return_range returns_into(const struct mapping *mapping)
{
	return (struct return_range){ mapping->start + 1, mapping->end - mapping->start,
				      (SPILE_FRAME_IN_IMAGE | mapping->image->number) -
					      (mapping->bias << 32) };
}

uint32_t spile_follow_short_rules(const struct walk *walk, const struct mapping **mapping,
				  struct spile_frame *frames, uint32_t number, uint32_t most)
{
	const struct row_cache *const cache = walk->cache;
	const uint64_t limit = access_limit();
	const struct spile_frame *const last = &frames[most - 1];
	struct spile_frame *frame = &frames[number];
	uint64_t *stack_pointer = &walk->stack_pointers[number];
	struct return_range range = returns_into(*mapping);
	uint64_t origin = frame->origin, cfa = *stack_pointer;
	/* An unknown frame pointer is treated as one that was saved where it cannot be read. */
	const bool knows_fp = walk->known & register_bit(ARCH_DWARF_FP);
	bool fp_is_in_memory = !knows_fp || walk->in_memory & register_bit(ARCH_DWARF_FP);
	uint64_t fp = knows_fp ? walk->registers[ARCH_DWARF_FP] : limit;

	if (!begin_access(limit))
		return number;
	while (frame < last) {
		const struct short_rule *rule;
		uint64_t address;

		if (!row_cache_has(cache, origin, &rule))
			break;
		if (rule->kind != SHORT_RULE_FROM_SP) {
			if (rule->kind != SHORT_RULE_FROM_FP ||
			    (fp_is_in_memory && !load(walk, limit, fp, &fp)))
				break;
			fp_is_in_memory = false;
			cfa = fp;
		}
		cfa += (uint64_t)rule->cfa_offset;
		if (!load(walk, limit, cfa + (uint64_t)rule->return_offset, &address))
			break;
		if (address - range.start >= range.size) {
			const struct mapping *next =
				search_mappings(walk->mappings, walk->mapping_count, address - 1);

			if (!next)
				break;
			*mapping = next;
			range = returns_into(next);
		}
		if (rule->fp_offset) {
			fp = cfa + (uint64_t)rule->fp_offset;
			fp_is_in_memory = true;
		}
		origin = range.origin_of_zero + (address << 32);
		frame++;
		frame->address = address;
		frame->origin = origin;
		*++stack_pointer = cfa;
	}
	end_access();
	return (uint32_t)(frame - frames);
}
