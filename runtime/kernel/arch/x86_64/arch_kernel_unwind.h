/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks a kernel stack with the kernel's unwinder for x86-64. ../README.md has the contract. */
#pragma once

#include "arch_kernel_stack.h"
#include "orc_steps.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/module.h>

static inline u64 address_of_frame(struct unwind_state *state)
{
	if (NOTES_RETURN_ADDRESSES)
		spile_see_through_trampoline(state);
	return unwind_get_return_address(state);
}

/*
 * At a function's start the frame pointer is still its caller's, so a walk would pass over that
 * caller. The unwinder is shown the frame that is about to be made, and not just its return
 * address, since a kretprobe may have replaced that.
 */
static noinline u64 caller_before_prologue(const struct pt_regs *regs)
{
	struct pt_regs framed = *regs;
	struct unwind_state state;

	framed.sp -= sizeof(u64);
	framed.bp = framed.sp;
	unwind_start(&state, current, &framed, NULL);
	return address_of_frame(&state);
}

static enum spile_stack_ending arch_unwind_kernel(struct stack *stack, struct task_struct *task,
						  struct pt_regs *regs, bool is_before_prologue,
						  u32 depth)
{
	bool is_in_handler = !regs;
	struct unwind_state state;

	if (regs)
		stack_add_kernel_frame(stack, regs->ip, true);
	if (ARCH_UNWINDER_NEEDS_PROLOGUE && is_before_prologue && stack->count < depth)
		stack_add_kernel_frame(stack, caller_before_prologue(regs), false);
	for (start_unwinding(&state, task, regs); !unwind_done(&state);) {
		const u64 address = address_of_frame(&state);

		if (!address)
			break;
		is_in_handler = is_in_handler && within_module(address, THIS_MODULE);
		if (stack->count == depth)
			return SPILE_STACK_TOO_DEEP;
		if (!is_in_handler)
			stack_add_kernel_frame(stack, address, unwind_get_entry_regs(&state, NULL));
		follow_known_steps(stack, &state, &is_in_handler, depth);
		if (!step_and_learn(stack->kernel_steps, &state))
			break;
	}
	return unwind_error(&state) ? SPILE_STACK_NO_RULE : SPILE_STACK_WHOLE;
}
