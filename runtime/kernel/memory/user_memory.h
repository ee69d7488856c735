/* SPDX-License-Identifier: GPL-2.0-or-later */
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
bool spile_read_user(struct spile_context *c, void *to, u64 address, u32 size);

/* Reads ahead, but never past the page that the wanted byte is in. */
struct byte_reader {
	struct spile_context *c;
	u64 address;
	u32 next, count;
	bool in_kernel;
	u8 chunk[64];
};

bool spile_read_next_chunk(struct byte_reader *reader);

/* Negative if it cannot be read, and the reader is then of no more use. */
static inline int read_byte(struct byte_reader *reader)
{
	if (reader->next == reader->count && !spile_read_next_chunk(reader))
		return -EFAULT;
	return reader->chunk[reader->next++];
}

/* Writes at most `most` bytes of a string. If it cannot be read, writes nothing and is false. */
bool spile_write_user_string(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 most, enum string_style style);
/* Quotes the start of `length` bytes that may hold NULs. */
bool spile_write_user_buffer(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 length);
