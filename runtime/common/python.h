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
	/* Where a struct spile_python_extension lies among the table's texts, or 0 if none does. */
	uint32_t extension;
	uint64_t interpreters; /* the address of the pointer to the first interpreter */
	/* The address of the process's GIL; or with `running`, of a pointer to a plain lock. */
	uint64_t gil;
	uint64_t running; /* the address of the pointer to the thread that has that lock, or 0 */
	struct {
		uint32_t start, size;
	} loop[SPILE_PYTHON_LOOP_PARTS]; /* the evaluation loop's function, and its cold part */
	struct spile_python_layout layout;
};

/* Where an instance keeps its attributes. Dictionaries changed with the second of these. */
enum spile_python_instances {
	SPILE_PYTHON_DICT_AT_OFFSET, /* to 3.10: in a dictionary, at the type's tp_dictoffset */
	SPILE_PYTHON_DICT_AND_VALUES, /* 3.11: two pointers before the object */
	SPILE_PYTHON_DICT_OR_VALUES, /* 3.12: one tagged pointer before the object */
	SPILE_PYTHON_INLINE_VALUES, /* from 3.13: after the object, or in a dictionary before it */
};

/* How a generator or a coroutine keeps its frame. Each form is the one before with one change. */
enum spile_python_generators {
	SPILE_PYTHON_NO_STATE, /* to 3.9: a frame object, whose stack pointer is 0 while it runs */
	SPILE_PYTHON_STATE_IN_FRAME, /* 3.10: that has a state, and the depth of its stack */
	SPILE_PYTHON_EMBEDDED_FRAME, /* 3.11 and 3.12: the generator holds the frame and the state
				      */
	SPILE_PYTHON_STATE_TELLS_AWAIT, /* 3.13: an await and a plain yield have different states */
	SPILE_PYTHON_STACK_REFERENCES, /* from 3.14: the frame points to the top of its stack */
};

/* As in struct spile_python_layout, a field that starts with a structure is an offset in that. */
struct spile_python_objects {
	uint32_t header_size; /* sizeof(PyObject), which is larger in a free-threaded build */
	uint32_t text_state_shift; /* how far a string's flags lie above their usual bits */
	uint32_t is_free_threaded, gil_enabled;
	/* Co_tlbc and tlbc_index, where threads run their own copies of the bytecode, or else 0. */
	uint32_t code_copies, frame_copy;

	uint32_t interpreter_modules; /* 0 if no more than frames can be read */
	uint32_t instances; /* enum spile_python_instances */
	uint32_t type_shared_keys; /* ht_cached_keys, counted from the end of the header */

	uint32_t generators; /* enum spile_python_generators */
	/* These two count from the end of the header, but a state in a frame from its start. */
	uint32_t generator_frame, generator_state;
	int32_t state_created, state_running; /* the suspended states lie between these */
	uint32_t frame_stack, frame_stack_top;
	uint32_t code_bytecode; /* co_code, where that is an object */
	uint32_t awaited_depth; /* what is awaited lies this many places down the stack, from 1 */
	/* A Task's coroutine lies this far after its Future, and its name follows. It is 0 where
	 * struct spile_python_tasks tells instead. */
	uint32_t task_coroutine_gap;
};

/* From Python 3.14 on, the file that holds the _asyncio module states these offsets. */
struct spile_python_tasks {
	uint32_t task_node; /* 0 in any other file */
	uint32_t task_coroutine, task_name;
	uint32_t interpreter_tasks, thread_tasks; /* the heads of circular lists of the nodes */
};

/* Only a module with SPILE_NEEDS_PYTHON_OBJECTS gets this. It need not be aligned. */
struct spile_python_extension {
	struct spile_python_objects objects;
	struct spile_python_tasks tasks;
};
