/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and the lines of Python's code objects. */
#pragma once

#include "runtime/common/stack.h"
#include "runtime/kernel/python/process.h"

enum {
	PYTHON_CHUNK_SIZE = 128,
	PYTHON_PLACE_BITS = 6,
};

/* A position in a code object, and the frame that stands for it. */
struct code_place {
	u64 code;
	s64 position;
	struct spile_frame frame;
};

/*
 * Reads the code objects of one stack. It remembers what it has read by its address, but only for
 * that stack, since Python soon gives a freed object's address to another.
 */
struct code_reader {
	struct python_process *process;
	u32 budget; /* bytes of line tables, which bounds the time with interrupts off */
	u64 code_type; /* the address of the type of code objects */
	u64 file; /* the address of the last file's name */
	u32 file_text; /* that name's number in the stack table */
	/* Recursion, decorators and dispatchers put one place on a stack many times. */
	u64 places_in_use; /* has a bit for each */
	struct code_place places[1 << PYTHON_PLACE_BITS];

	u8 chunk[PYTHON_CHUNK_SIZE] __aligned(8);
	char text[SPILE_KEPT_TEXT_ROOM] __aligned(8);
};

enum code_result {
	CODE_READ,
	CODE_HIDDEN, /* the interpreter's own code, which no traceback shows */
	CODE_INVALID /* the address is not that of a code object */
};

/* Returns this CPU's reader, started. */
struct code_reader *spile_python_reader(struct python_process *process);
void spile_code_reader_start(struct code_reader *reader, struct python_process *process);
/* The position counts bytes, and is negative before the first instruction. */
enum code_result spile_read_code(struct code_reader *reader, u64 code, s64 position,
				 struct spile_frame *frame);

/* Copies a string's start to the reader's `text`. Returns the bytes, or -1 if it is unreadable. */
s32 spile_python_text(struct code_reader *reader, u64 string);

/* Returns the line of a position, by the line table in a bytes object, or 0 if it has none. */
u32 spile_python_line(struct code_reader *reader, u64 table, s32 first_line, s64 position);
