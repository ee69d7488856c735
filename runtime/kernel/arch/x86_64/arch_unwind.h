/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of a walk that depend on x86-64's calling convention and instructions. ../README.md has
 * the contracts. This is freestanding, as walk.h is.
 *
 * A signal trampoline needs nothing here: the C libraries describe the kernel's signal frame in
 * CFI.
 */
#pragma once

#include "call_instruction.h"
#include "runtime/kernel/unwind/walk.h"

enum {
	WORD = sizeof(uint64_t),
	/* The dynamic loader's entry pushes at most two words before the C code that it calls. */
	ARCH_ENTRY_STACK_BYTES = 2 * WORD,
	/* How far into a function that has no CFI it is still taken to have pushed nothing. */
	LONGEST_LEAF = 256,
	LARGEST_FRAME = 1 << 20,
};

/* A call always moves the return address out of rip, so a row that leaves it there is malformed. */
#define ARCH_RETURN_ADDRESS_STAYS_IN_REGISTER false

/* The return address column is rip itself, so applying the rules has done this already. */
static inline void arch_jump_to_return_address(struct walk *walk __attribute__((__unused__)))
{
}

/* Whether a call instruction ends at the address. `target` is where it leads, or 0 if indirect. */
static bool follows_call(const struct walk *walk, uint64_t address, uint64_t *target)
{
	uint64_t code;

	*target = 0;
	if (!walk->read(address - WORD, &code))
		return false;
	if (ends_with_direct_call(code))
		*target = address + (uint64_t)((int64_t)code >> 32);
	return ends_with_call(code);
}

/*
 * Steps as a ret would with the stack pointer at `slot`. Other registers are lost, but for `kept`.
 */
static bool return_through(struct walk *walk, uint64_t slot, arch_register_set kept)
{
	walk->registers[X86_64_RIP] = slot;
	walk->registers[X86_64_RSP] = slot + WORD;
	walk->known = register_bit(X86_64_RIP) | register_bit(X86_64_RSP) | kept;
	walk->in_memory = (walk->in_memory | register_bit(X86_64_RIP)) & ~register_bit(X86_64_RSP);
	walk->is_exact = false;
	return true;
}

/* A frame pointer points into the stack at the saved rbp, with a likely return address above it. */
static bool is_frame_pointer(const struct walk *walk, uint64_t pointer, uint64_t stack)
{
	uint64_t caller, target;

	return pointer - stack < LARGEST_FRAME && !(pointer % WORD) &&
	       walk->read(pointer + WORD, &caller) &&
	       (spile_find_mapping(walk->mappings, walk->mapping_count, caller) ||
		follows_call(walk, caller, &target) ||
		(walk->recover && walk->recover(pointer + WORD)));
}

/*
 * An interrupted function may have pushed nothing yet, and then its return address is on top of the
 * stack. That is believed at once if it follows a call to just before `address`. Otherwise the
 * frame pointer is tried first.
 */
static __attribute__((__noinline__)) bool arch_step_without_cfi(struct walk *walk, uint64_t address,
								bool is_first, bool is_chained)
{
	uint64_t stack, pointer = 1, top, target;

	if (!walk_register(walk, X86_64_RSP, &stack))
		return false;

	const bool may_be_leaf = (is_first || walk->is_exact) && walk->read(stack, &top) &&
				 follows_call(walk, top, &target);

	if (may_be_leaf && address - target < LONGEST_LEAF)
		return return_through(walk, stack, walk->known);
	if (walk_register(walk, X86_64_RBP, &pointer) && is_frame_pointer(walk, pointer, stack)) {
		walk->registers[X86_64_RBP] = pointer;
		walk->in_memory |= register_bit(X86_64_RBP);
		return return_through(walk, pointer + WORD, register_bit(X86_64_RBP));
	}
	if (may_be_leaf)
		return return_through(walk, stack, walk->known);
	return walk_end(walk, !pointer && is_chained ? SPILE_STACK_WHOLE : SPILE_STACK_NO_RULE);
}
