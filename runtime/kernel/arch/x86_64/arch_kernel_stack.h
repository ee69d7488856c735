/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's own stacks on x86-64. ../README.md has the contracts.
 *
 * A kretprobe replaces the return address on the stack with that of a trampoline. From kernel
 * commit 19138af1bd88 on, the kernel's unwinder sees through that. Before it, a stack would end
 * there, so return_addresses.c notes the addresses that Spile's own probes replace.
 */
#pragma once

#include <asm/unwind.h>
#include <linux/types.h>

#if defined(CONFIG_ARCH_CORRECT_STACKTRACE_ON_KRETPROBE) || defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define NOTES_RETURN_ADDRESSES false
#else
#define NOTES_RETURN_ADDRESSES true
#endif

/* The other unwinder, ORC, has a rule for every instruction. */
#define ARCH_UNWINDER_NEEDS_PROLOGUE IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)

enum {
	STEP_SET_BITS = 10,
	RULER_WORDS = 512,
};

enum kernel_step_kind {
	STEP_BY_KERNEL, /* only the kernel's unwinder can take it */
	STEP_FROM_SP,
	STEP_FROM_BP,
};

/* How to step from the frame of a return address to its caller's. orc_steps.h has the model. */
struct kernel_step {
	s32 address; /* all kernel code lies in the top 2 GB. It is 0 if the entry is empty */
	s16 sp_offset; /* the caller's sp, from the register that `kind` names */
	s8 bp_words; /* the saved bp, from the caller's sp. -1, the return address's place, is none
		      */
	u8 kind; /* enum kernel_step_kind */
};

struct arch_step_cache {
	struct kernel_step sets[1 << STEP_SET_BITS][2];
	unsigned long ruler[RULER_WORDS]; /* a made-up stack, on which each word holds its index */
};

static inline void arch_prepare_step_cache(struct arch_step_cache *cache)
{
	for (u32 i = 0; i < RULER_WORDS; i++)
		cache->ruler[i] = i;
}

/* `place` is where the return address is on the stack. */
void spile_note_return_address(const u64 *place);
/* Puts the frame's true address back into the state, if the state has the trampoline's. */
void spile_see_through_trampoline(struct unwind_state *state);

static __always_inline void arch_before_kretprobe(const struct pt_regs *regs)
{
	if (NOTES_RETURN_ADDRESSES)
		spile_note_return_address((const u64 *)regs->sp);
}

/* A module cannot ask where a CPU's interrupt stack and IST stacks are, but the unwinder can. */
static __always_inline void arch_find_current_stack(u64 *bottom, u64 *size)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	*bottom = (u64)state.stack_info.begin;
	*size = (u64)state.stack_info.end - *bottom;
}
