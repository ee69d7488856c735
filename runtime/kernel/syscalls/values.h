/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the values that system calls take as text. What cannot be read is shown as its address. */
#pragma once

#include "runtime/common/syscall_table.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

struct decoder {
	struct spile_context *c;
	struct spile_writer writer;
	u64 filled; /* how many bytes or items the kernel wrote, or U64_MAX for what it is given */
	bool is_narrow, has_narrow_time; /* whether a long, and a time_t, has 32 bits */
};

/* `count` is the size or the number of items, for the kinds that have one. */
void spile_write_value(struct decoder *decoder, enum spile_argument_kind kind, s64 value,
		       u64 count);

/* These two return false if the memory cannot be read. */
bool spile_write_structures(struct decoder *decoder, enum spile_argument_kind kind, u64 address,
			    u64 count);
bool spile_write_socket_address(struct decoder *decoder, u64 address, u64 size);

/* Writes the program, and the arguments after the first, as a shell would be given them. */
void spile_write_command(struct decoder *decoder, u64 program, u64 arguments);

static inline void write_text(struct decoder *decoder, const char *text)
{
	spile_write_text(&decoder->writer, text);
}
