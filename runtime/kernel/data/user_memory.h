/* Reads the current process's memory, without ever taking a page fault. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/mm_types.h>

enum string_style {
	STRING_RAW,
	STRING_QUOTED, /* as in C, with "..." after the quotes if it was cut */
	STRING_WORD, /* quoted only if it would not read as one word */
};

/* NULL if the handler cannot read any. */
const struct mm_struct *spile_memory_of(const struct spile_context *c);
bool spile_read_user(const struct spile_context *c, void *to, u64 address, u32 size);

/* Writes at most `most` bytes of a string. If it cannot be read, writes nothing and is false. */
bool spile_write_user_string(const struct spile_context *c, struct spile_writer *writer,
			     u64 address, u64 most, enum string_style style);
/* Quotes the start of `length` bytes that may hold NULs. */
bool spile_write_user_buffer(const struct spile_context *c, struct spile_writer *writer,
			     u64 address, u64 length);
