/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread's Python frames, the innermost first. */
#pragma once

#include "runtime/kernel/python/code.h"

struct python_frame {
	struct spile_frame frame;
	u64 anchor; /* an address in the native frame that runs it, or 0 if none is known */
};

struct python_stack {
	struct code_reader reader;
	enum spile_stack_ending ending;
	u32 count;
	struct python_frame frames[]; /* room for MAXBACKTRACE */
};

/* Gives none if they do not hang together, as for an instant while the interpreter makes a call. */
void spile_read_python_frames(struct python_process *process, struct python_stack *stack);
