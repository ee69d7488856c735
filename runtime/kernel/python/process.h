/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the CPython interpreter in a handler's process, and the state of the handler's thread in
 * it.
 *
 * No Python version is known here. spile-run recognises an interpreter when it reads an image, and
 * supplies the addresses of its globals and the offsets in its structures
 * (runtime/common/python.h). From the globals, each PyInterpreterState leads to a list of
 * PyThreadStates, whose thread_id is what pthread_self() gives. The GIL's holder is tried first,
 * since it is mostly the running thread.
 *
 * The process can write anything to its memory, and its other threads change it meanwhile. So every
 * walk is bounded, and nothing that is read is trusted.
 */
#pragma once

#include "runtime/kernel/python/image.h"
#include "runtime/kernel/script.h"

enum {
	MOST_INTERPRETERS = 64,
	MOST_THREADS = 4096,
};

struct python_process {
	struct spile_context *c;
	const struct spile_python *python;
	const struct spile_python_layout *layout;
	const struct spile_python_objects *objects;
	u64 bias; /* of the image that holds the interpreter */
	u32 image; /* that image's number */
	bool is_current; /* the handler runs in this process */
	bool has_failed; /* a read has failed since this was last cleared */
	s64 least_work_left; /* for spile_python_may_go_on() */
};

/* Fills in `process`. Returns false if the process has no interpreter that has started. */
bool spile_python_open(struct spile_context *c, struct python_process *process);

/* Returns the offsets that the process's _asyncio module states, or NULL if none does. */
const struct spile_python_tasks *spile_python_task_offsets(struct python_process *process);

#define for_each_interpreter(process, interpreter)                                    \
	for (u64 left = MOST_INTERPRETERS,                                            \
		 interpreter = spile_python_word(                                     \
			 process, (process)->bias + (process)->python->interpreters); \
	     interpreter && left--;                                                   \
	     interpreter = spile_python_word(process,                                 \
					     interpreter + (process)->layout->interpreter_next))

/* Returns the word at an address in the process, or 0 if it cannot be read. */
u64 spile_python_word(struct python_process *process, u64 address);
bool spile_python_read(struct python_process *process, void *to, u64 address, u32 size);

/* Returns the address of the thread's PyThreadState, or 0 if it is running no Python code. */
u64 spile_python_thread(struct python_process *process);
/* Returns the address of the innermost frame of a PyThreadState, or 0. */
u64 spile_python_top_frame(struct python_process *process, u64 thread);
