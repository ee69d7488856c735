// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module cannot ask where a CPU's own stacks are, but the kernel's unwinder can. They never move,
 * so each CPU asks once about each.
 */
#include "runtime/kernel/core/stack_room.h"

#include "arch_kernel_stack.h"
#include "runtime/kernel/core/handler.h"

enum {
	/* Room for one script function's frame, and for the runtime and kernel code below it. */
	MARGIN_FOR_CALLS = 4096,
	/* On an unknown stack: enough for a handler that makes no deep calls. */
	ASSUMED_ROOM = MARGIN_FOR_CALLS,
};

/* The CPU is marked as busy, since the unwinder's own functions may be probed. */
static noinline struct stack_bounds ask_unwinder(struct handler_state *state)
{
	const bool was_busy = state->busy;
	struct stack_bounds bounds;

	state->busy = true;
	barrier();
	arch_find_current_stack(&bounds.bottom, &bounds.size);
	barrier();
	state->busy = was_busy;
	return bounds;
}

/* An NMI may come at any point. A slot matches nothing until its size, written last, is set. */
static void remember(struct handler_state *state, struct stack_bounds bounds)
{
	for (u32 i = 0; i < ARRAY_SIZE(state->other_stacks); i++) {
		if (!cmpxchg(&state->other_stacks[i].bottom, 0, bounds.bottom)) {
			WRITE_ONCE(state->other_stacks[i].size, bounds.size);
			return;
		}
	}
}

/* Code that is not on a task's stack cannot be preempted, so it stays on this CPU. */
struct stack_bounds spile_bounds_of_other_stack(u64 pointer)
{
	struct handler_state *state = raw_cpu_ptr(spile_atomic_states);
	struct stack_bounds bounds;
	unsigned long flags;

	for (u32 i = 0; i < ARRAY_SIZE(state->other_stacks); i++)
		if (pointer - state->other_stacks[i].bottom < state->other_stacks[i].size)
			return state->other_stacks[i];
	local_irq_save(flags);
	bounds = ask_unwinder(state);
	local_irq_restore(flags);
	if (pointer - bounds.bottom >= bounds.size)
		return (struct stack_bounds){ pointer - ASSUMED_ROOM, ASSUMED_ROOM };
	remember(state, bounds);
	return bounds;
}

void spile_prepare_nesting(struct spile_context *c)
{
	c->nesting_left = spile_script.most_nesting;
	c->stack_floor = spile_stack_bounds().bottom + MARGIN_FOR_CALLS;
}

int64_t spile_kernel_stack_size(struct spile_context *c)
{
	return spile_stack_bounds().size;
}

int64_t spile_kernel_stack_unused(struct spile_context *c)
{
	return spile_stack_room();
}
