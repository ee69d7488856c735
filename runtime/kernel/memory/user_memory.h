/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the memory of a handler's process, without ever faulting a page in. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/mm_types.h>

enum string_style {
	STRING_RAW,
	STRING_QUOTED, /* as in C, with "..." after the quotes if it was cut */
	STRING_WORD, /* quoted only if it would not read as one word */
};

/* Returns the address space of the handler's task, or NULL if the handler cannot read any. */
const struct mm_struct *spile_memory_of(const struct spile_context *c);
/* Returns false if any of the bytes cannot be read. It raises no error. */
bool spile_read_user(struct spile_context *c, void *to, u64 address, u32 size);

/* Reads memory byte by byte. It reads ahead, but never past the page that the wanted byte is in. */
struct byte_reader {
	struct spile_context *c;
	u64 address;
	u32 next, count;
	bool in_kernel;
	u8 chunk[64];
};

bool spile_read_next_chunk(struct byte_reader *reader);

/* Returns the next byte, or a negative errno, after which the reader must not be used again. */
static inline int read_byte(struct byte_reader *reader)
{
	if (reader->next == reader->count && !spile_read_next_chunk(reader))
		return -EFAULT;
	return reader->chunk[reader->next++];
}

/*
 * Writes a string in at most `most` bytes. If it cannot be read, it writes nothing and returns
 * false.
 */
bool spile_write_user_string(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 most, enum string_style style);
/*
 * Writes the first bytes of a buffer, which may hold NULs, in quotes. If they cannot be read, it
 * writes nothing and returns false.
 */
bool spile_write_user_buffer(struct spile_context *c, struct spile_writer *writer, u64 address,
			     u64 length);
