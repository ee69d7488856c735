/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A cache in front of the kernel's ORC unwinder, which searches its tables anew for every frame.
 *
 * A module cannot read those tables, and their format varies. So a step is learnt by experiment.
 * After the kernel has stepped from a new return address, it is made to take that step again on
 * the ruler, a made-up stack whose words hold their own indexes. The result shows which register
 * gave the caller's sp, and which word gave its bp. The rule is kept if it explains both steps.
 *
 * The invariants:
 *
 * - Only addresses in the kernel's image and in this module are kept. Other code can be unloaded,
 *   and its address used again.
 * - Only addresses that follow a call are kept, which leaves out the trampolines of return probes.
 *   A cached step is taken only if it leads to an address that is kept too. So the kernel still
 *   recovers each replaced return address, and judges each doubtful one.
 * - A cached step stays on one stack, and moves up it. The kernel takes every other step, such as
 *   those through an interrupt's registers.
 */
#pragma once

#include "arch_kernel_stack.h"
#include "call_instruction.h"
#include "runtime/kernel/core/stack_room.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/hash.h>
#include <linux/module.h>

#ifdef CONFIG_UNWINDER_ORC

enum {
	STACK_WORD = sizeof(unsigned long),
	/* On the ruler, sp is at word 0 and bp at this one. Frames of that size are not learnt. */
	RULER_BP = RULER_WORDS - 64,
	NO_SAVED_BP = -1,
};

/*
 * The kernel would start in its own code, and take its slow steps from there to this function. It
 * takes none if it is asked for the lowest frame, and the state is then moved to this place.
 */
static __always_inline void start_unwinding(struct unwind_state *state, struct task_struct *task,
					    struct pt_regs *regs)
{
	const bool starts_here = !regs && task == current;

	unwind_start(state, task, regs,
		     starts_here ? (unsigned long *)spile_stack_bounds().bottom : NULL);
	if (starts_here)
		asm volatile("movq %%rsp, %[sp]\n"
			     "movq %%rbp, %[bp]\n"
			     "leaq 0(%%rip), %[ip]"
			     : [sp] "=m"(state->sp), [bp] "=m"(state->bp), [ip] "=r"(state->ip));
}

static __always_inline struct kernel_step *set_for(struct arch_step_cache *cache, u64 address)
{
	return cache->sets[hash_32(address, STEP_SET_BITS)];
}

static __always_inline const struct kernel_step *find_step(struct arch_step_cache *cache,
							   u64 address)
{
	const struct kernel_step *set = set_for(cache, address);

	if (!address)
		return NULL;
	if (likely(set[0].address == address))
		return &set[0];
	return set[1].address == address ? &set[1] : NULL;
}

/* The kernel looks up an interrupted instruction differently from a return address. */
static __always_inline bool is_at_return_address(const struct unwind_state *state)
{
	return !state->regs && !state->signal;
}

/* Steps on and adds each frame, for as long as the cache knows how and the stack has room. */
static __always_inline void follow_known_steps(struct stack *stack, struct unwind_state *state,
					       bool *is_in_handler, u32 depth)
{
	struct arch_step_cache *const cache = stack->kernel_steps;
	const struct kernel_step *step = find_step(cache, state->ip);
	struct spile_frame *frame = &stack->frames[stack->count];
	const struct spile_frame *const frames_end = &stack->frames[depth];
	const u64 stack_end = (u64)state->stack_info.end;
	u64 ip = state->ip, sp = state->sp, bp = state->bp;

	if (!step || !is_at_return_address(state) || sp < (u64)state->stack_info.begin)
		return;
	while (step->kind != STEP_BY_KERNEL && frame < frames_end) {
		const s64 bp_words = step->bp_words;
		const unsigned long *caller_sp =
			(void *)((step->kind == STEP_FROM_BP ? bp : sp) + step->sp_offset);
		u64 address;

		if ((u64)caller_sp > stack_end || (u64)caller_sp < sp - bp_words * STACK_WORD)
			break;
		address = READ_ONCE_NOCHECK(caller_sp[-1]);
		step = find_step(cache, address);
		if (!step)
			break;
		ip = address;
		sp = (u64)caller_sp;
		if (bp_words != NO_SAVED_BP)
			bp = READ_ONCE_NOCHECK(caller_sp[bp_words]);
		if (*is_in_handler && ip >= MODULES_VADDR)
			continue;
		*is_in_handler = false;
		*frame++ = (struct spile_frame){ .address = ip, .owner = SPILE_FRAME_IN_KERNEL };
	}
	stack->count = frame - stack->frames;
	state->ip = ip;
	state->sp = sp;
	state->bp = bp;
}

static bool can_be_kept(u64 address)
{
	u64 code;

	return within_module(address, THIS_MODULE) ||
	       (address >= __START_KERNEL_map && address < MODULES_VADDR &&
		spile_load(address - sizeof(code), sizeof(code), &code) && ends_with_call(code));
}

/* Whether the kernel has stepped to a caller by a rule of its tables, and not by a guess. */
static bool has_reached_caller(struct unwind_state *state)
{
	return !unwind_done(state) && !unwind_error(state) && is_at_return_address(state);
}

/* Finds the rule by which the kernel has just stepped from `callee` to `caller`. */
static struct kernel_step measure_step(unsigned long *ruler, const struct unwind_state *callee,
				       struct unwind_state *caller)
{
	const struct kernel_step by_kernel = { callee->ip, .kind = STEP_BY_KERNEL };
	struct unwind_state trial = *callee;
	s64 sp_word, sp_offset, bp_words;
	bool is_from_bp, saves_bp;

	if (!has_reached_caller(caller) || caller->sp - callee->sp >= RULER_BP * STACK_WORD)
		return by_kernel;
	trial.stack_info.begin = ruler;
	trial.stack_info.end = ruler + RULER_WORDS;
	trial.sp = (u64)ruler;
	trial.bp = (u64)&ruler[RULER_BP];
	unwind_next_frame(&trial);
	if (!has_reached_caller(&trial) || trial.sp % STACK_WORD)
		return by_kernel;

	sp_word = (unsigned long *)trial.sp - ruler;
	is_from_bp = sp_word >= RULER_BP;
	sp_offset = (sp_word - (is_from_bp ? RULER_BP : 0)) * STACK_WORD;
	saves_bp = trial.bp != (u64)&ruler[RULER_BP];
	bp_words = saves_bp ? trial.bp - sp_word : NO_SAVED_BP;
	if (trial.ip != sp_word - 1 ||
	    caller->sp != (is_from_bp ? callee->bp : callee->sp) + sp_offset ||
	    (saves_bp && (bp_words < S8_MIN || bp_words >= NO_SAVED_BP ||
			  caller->sp + bp_words * STACK_WORD < callee->sp)))
		return by_kernel;
	if (caller->bp !=
	    (saves_bp ? READ_ONCE_NOCHECK(((unsigned long *)caller->sp)[bp_words]) : callee->bp))
		return by_kernel;
	return (struct kernel_step){ callee->ip, sp_offset, bp_words,
				     is_from_bp ? STEP_FROM_BP : STEP_FROM_SP };
}

static noinline void learn_step(struct arch_step_cache *cache, struct unwind_state *state)
{
	const struct unwind_state callee = *state;
	struct kernel_step *set = set_for(cache, callee.ip);

	unwind_next_frame(state);
	/* After a guess, or on a stack that is changing, a failure says nothing of this address. */
	if (unwind_error(state))
		return;
	set[1] = set[0];
	set[0] = measure_step(cache->ruler, &callee, state);
}

/* Has the kernel take one step. Returns false instead if the frame is known to be the last. */
static __always_inline bool step_and_learn(struct arch_step_cache *cache,
					   struct unwind_state *state)
{
	const bool is_known = is_at_return_address(state) && find_step(cache, state->ip);

	/* Above a task's outermost frame there are only the registers of its program. */
	if (is_known && state->sp == (u64)task_pt_regs(state->task))
		return false;
	if (!is_known && is_at_return_address(state) && can_be_kept(state->ip))
		learn_step(cache, state);
	else
		unwind_next_frame(state);
	return true;
}

#else /* A step by frame pointer searches no table, and gains nothing from a cache. */

#define start_unwinding(state, task, regs) unwind_start(state, task, regs, NULL)
#define follow_known_steps(stack, state, is_in_handler, depth) \
	do {                                                   \
	} while (0)
#define step_and_learn(cache, state) unwind_next_frame(state)

#endif
