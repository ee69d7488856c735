/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a thread's Python frames, the innermost first.
 *
 * Each frame points to its code object, which has the function's name, its file and a table of
 * lines, and to the previous frame. To be merged with the native stack, a frame also needs an
 * anchor: an address within the native frame of the call of the evaluation loop that runs it. One
 * such call can run many Python frames. How anchors are found depends on `enum
 * spile_python_frames`:
 *
 * - SPILE_PYTHON_OBJECTS (to 3.10): each frame has a native call of its own, and nothing leads to
 *   it. stack.c pairs the two stacks by counting.
 * - SPILE_PYTHON_MARKED (3.11): each call keeps a _PyCFrame on its native stack, and these form a
 *   chain of their own. A flag marks the first frame of each call.
 * - SPILE_PYTHON_SHIMMED (from 3.12): each call keeps a shim frame on its native stack, which is
 *   linked among the real ones.
 *
 * So an anchor always applies to all the frames since the last anchor. A sample can catch the
 * interpreter halfway through linking a frame. A chain that does not hang together gives no frames
 * at all, and never wrong ones.
 */
#pragma once

#include "runtime/kernel/python/code.h"

enum {
	/* The tag bits of a _PyStackRef, by which the frames of newer versions point to objects. */
	REFERENCE_TAGS = 7,
};

/* What a frame runs, as spile_read_code() takes it. */
struct frame_place {
	u64 code;
	s64 position;
};

struct frame_place spile_python_place(struct python_process *process, u64 frame);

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

/*
 * Fills `stack` with the frames of the handler's thread. It gets none if the chain is inconsistent.
 */
void spile_read_python_frames(struct python_process *process, struct python_stack *stack);
