/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel is told about a file that holds CPython. Covered by SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/writer.h"

/* How a thread's frames are linked, and how each finds the native call that runs it. */
enum spile_python_frames {
	SPILE_PYTHON_OBJECTS, /* each frame has a native call of the loop to itself */
	SPILE_PYTHON_MARKED, /* a flag marks each call's first frame; calls are chained too */
	SPILE_PYTHON_SHIMMED, /* a call keeps a frame with no code on its native stack */
};

/* The format of a code object's table of lines. */
enum spile_python_lines {
	SPILE_PYTHON_UNSIGNED_STEPS, /* co_lnotab, before 3.6 */
	SPILE_PYTHON_SIGNED_STEPS, /* co_lnotab, from 3.6 */
	SPILE_PYTHON_RANGES, /* co_linetable of 3.10 */
	SPILE_PYTHON_LOCATIONS, /* co_linetable from 3.11 */
};

/* Apart from the first three fields and the sizes, these are offsets in the interpreter's
 * structures. A field's name starts with its structure. */
struct spile_python_layout {
	uint32_t frames; /* enum spile_python_frames */
	uint32_t lines; /* enum spile_python_lines */
	uint32_t position_unit; /* the bytes that a frame's position counts, or 0 for a pointer */

	uint32_t interpreter_next, interpreter_threads;
	uint32_t interpreter_gil; /* 0 if the process has only one GIL */
	uint32_t gil_holder, gil_locked, gil_size;
	uint32_t thread_next, thread_id;
	uint32_t thread_frame; /* in the thread; or with `thread_call`, in its current call */
	uint32_t thread_call, call_previous;
	uint32_t frame_previous, frame_code, frame_position, frame_mark;
	uint32_t code_name, code_file, code_first_line, code_lines, code_instructions;
	uint32_t bytes_length, bytes_data;
	uint32_t text_length, text_state;
	uint32_t ascii_size; /* 0 where names are bytes */
};

enum {
	SPILE_PYTHON_LOOP_PARTS = 2
};

/* Addresses count from the same origin as the offsets of the evaluation loop's code. */
struct spile_python {
	uint32_t version; /* 100 times the major and then the minor, or 0 for no interpreter */
	uint32_t reserved;
	uint64_t interpreters; /* the address of the pointer to the first interpreter */
	/* The address of the process's GIL; or with `running`, of a pointer to a plain lock. */
	uint64_t gil;
	uint64_t running; /* the address of the pointer to the thread that has that lock, or 0 */
	struct {
		uint32_t start, size;
	} loop[SPILE_PYTHON_LOOP_PARTS]; /* the evaluation loop's function, and its cold part */
	struct spile_python_layout layout;
};
