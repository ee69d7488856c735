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

/*
 * Generated code may be interrupted as it sets up or takes down its frame, when the frame pointer
 * is still or again its caller's. Returns how far the return address is then from the top of the
 * stack, or -1 at any other instruction.
 */
static int32_t return_slot_around_frame(const struct walk *walk, uint64_t address)
{
	enum {
		RET = 0xc3,
		RET_AND_POP = 0xc2,
		/* The two encodings of "push %rbp; mov %rsp, %rbp". */
		SET_UP_BY_STORE = 0xe5894855,
		SET_UP_BY_LOAD = 0xec8b4855,
	};
	uint64_t code;

	if (!walk->read(address - 1, &code))
		return -1;
	if ((uint32_t)code == SET_UP_BY_STORE || (uint32_t)code == SET_UP_BY_LOAD)
		return WORD;
	code >>= 8;
	return (uint8_t)code == RET || (uint8_t)code == RET_AND_POP ||
			       (uint32_t)code == SET_UP_BY_STORE ||
			       (uint32_t)code == SET_UP_BY_LOAD ?
		       0 :
		       -1;
}

static bool is_in_any_code(const struct walk *walk, uint64_t address)
{
	return spile_find_mapping(walk->mappings, walk->mapping_count, address) ||
	       walk_is_in_generated_code(walk, address);
}

/* A frame pointer points into the stack at the saved rbp, with a likely return address above it. An
 * interpreter's follows no call, but is in generated code. */
static bool is_frame_pointer(const struct walk *walk, uint64_t pointer, uint64_t stack)
{
	uint64_t caller, target;

	return pointer - stack < LARGEST_FRAME && !(pointer % WORD) &&
	       walk->read(pointer + WORD, &caller) &&
	       (is_in_any_code(walk, caller) || follows_call(walk, caller, &target) ||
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

	const int32_t slot = walk->is_exact ? return_slot_around_frame(walk, address) : -1;

	if (slot >= 0 && walk->read(stack + (uint64_t)slot, &top) && is_in_any_code(walk, top))
		return return_through(walk, stack + (uint64_t)slot, walk->known);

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
