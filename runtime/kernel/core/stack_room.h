/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bounds of the stack that a handler is on: a task's, an interrupt's or an exception's. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/sched/task_stack.h>

struct stack_bounds {
	u64 bottom, size;
};

/* Finds the stack, other than the task's, that holds the pointer. If the kernel itself does not
 * know that stack, the result is a cautious guess. */
struct stack_bounds spile_bounds_of_other_stack(u64 pointer);

static __always_inline struct stack_bounds spile_stack_bounds(void)
{
	const u64 pointer = spile_stack_pointer(), bottom = (u64)task_stack_page(current);

	if (likely(pointer - bottom < THREAD_SIZE))
		return (struct stack_bounds){ bottom, THREAD_SIZE };
	return spile_bounds_of_other_stack(pointer);
}

/* The bytes that are left on the current stack. */
static __always_inline u64 spile_stack_room(void)
{
	return spile_stack_pointer() - spile_stack_bounds().bottom;
}

/* Whether at least `bytes` are left on the current stack. It is quickest on the task's own. */
static __always_inline bool spile_stack_has_room(u64 bytes)
{
	const u64 room = spile_stack_pointer() - (u64)task_stack_page(current);

	return likely(room - bytes < THREAD_SIZE - bytes) || spile_stack_room() >= bytes;
}
