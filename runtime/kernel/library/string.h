/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the runtime write into a script's string. */
#pragma once

#include "runtime/kernel/script.h"

/* Returns a writer that replaces all of a string after its first `keep` bytes. */
static inline struct spile_writer string_open(const struct spile_context *c,
					      struct spile_string *string, uint32_t keep)
{
	return (struct spile_writer){ string->text + keep, string->text + c->string_room, false };
}

/* Ends the string where the writer has got to. */
static inline void string_close(struct spile_string *string, const struct spile_writer *writer)
{
	spile_string_end_at(string, (uint32_t)(writer->at - string->text));
}

/* Sets a string to the bytes, which must hold no NUL and must fit. */
static inline void string_set(struct spile_string *string, const char *bytes, uint32_t length)
{
	__builtin_memmove(string->text, bytes, length);
	spile_string_end_at(string, length);
}

/* Sets a string to a C string, which is cut if it does not fit. */
void spile_string_set_text(const struct spile_context *c, struct spile_string *string,
			   const char *text);

/* Ends a string as string_close() does, and ends one that was cut with "...". */
void spile_string_close_marked(struct spile_string *string, struct spile_writer *writer);

void spile_write_decimal(struct spile_writer *writer, int64_t value);
void spile_write_hex(struct spile_writer *writer, uint64_t value);
