/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and the lines of Python's code objects. */
#pragma once

#include "runtime/common/stack.h"
#include "runtime/kernel/python/process.h"

enum {
	PYTHON_CHUNK_SIZE = 128
};

/*
 * For one stack. Nothing is remembered by its address for longer, since Python soon gives a freed
 * object's address to another.
 */
struct code_reader {
	struct python_process *process;
	u32 budget; /* bytes of line tables, which bounds the time with interrupts off */
	u64 code_type, file;
	u32 file_text;
	u64 code;
	s64 position;
	struct spile_frame frame; /* at that position in that code */

	u8 chunk[PYTHON_CHUNK_SIZE] __aligned(8);
	char text[SPILE_KEPT_TEXT_ROOM] __aligned(8);
};

enum code_result {
	CODE_READ,
	CODE_HIDDEN, /* the interpreter's own, and in no traceback */
	CODE_INVALID
};

void spile_code_reader_start(struct code_reader *reader, struct python_process *process);
/* Sets `frame`. The position is in bytes, and negative before the first instruction. */
enum code_result spile_read_code(struct code_reader *reader, u64 code, s64 position);

/* From lines.c. It is 0 if the position has none. */
u32 spile_python_line(struct code_reader *reader, u64 table, s32 first_line, s64 position);
