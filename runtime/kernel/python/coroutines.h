/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a suspended coroutine, which is on no thread's stack.
 *
 * It keeps its frame, and what it awaits lies on top of that frame's stack of values. That is
 * another coroutine or a generator, perhaps in a wrapper, or else the chain's end, such as a
 * future. The process runs on meanwhile, so a chain counts only if two readings of it agree.
 */
#pragma once

#include "runtime/kernel/python/objects.h"
#include "runtime/kernel/unwind/stack.h"

enum spile_coroutine_state spile_coroutine_state(struct python_process *process, u64 coroutine);
/* Fills an empty stack, the innermost frame first. It gets none unless the coroutine is suspended.
 */
void spile_read_awaits(struct python_process *process, u64 coroutine, struct stack *stack);
