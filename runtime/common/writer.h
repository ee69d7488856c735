/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Appends text to a buffer of fixed size. What does not fit is dropped, and that is noted. */
#pragma once

#include "runtime/common/types.h"

struct spile_writer {
	char *at; /* where the next byte goes; no NUL is ever added */
	char *end;
	bool cut; /* something did not fit */
};

static inline void spile_write_char(struct spile_writer *writer, char character)
{
	if (writer->at < writer->end)
		*writer->at++ = character;
	else
		writer->cut = true;
}

void spile_write_bytes(struct spile_writer *writer, const char *bytes, uint32_t length);
void spile_write_text(struct spile_writer *writer, const char *text);
/* A count below 1 writes nothing. */
void spile_write_repeated(struct spile_writer *writer, char character, int32_t count);

/* Writes a byte as it would stand in a C string: as itself, as \n and the like, or in octal. */
void spile_write_escaped(struct spile_writer *writer, uint8_t byte);

enum {
	SPILE_LONGEST_CHARACTER = 4, /* in bytes of UTF-8 */
	SPILE_LONGEST_ESCAPE = 10, /* \U and eight digits */
};

/*
 * Escapes the start of the `room` bytes as SystemTap does, and returns how many it took. A
 * character of UTF-8 becomes \u or \U and its code, a NUL becomes \0, and any other byte is written
 * by spile_write_escaped(). So malformed UTF-8 comes out byte by byte in octal.
 */
uint32_t spile_write_escaped_character(struct spile_writer *writer, const char *bytes,
				       uint32_t room);

/*
 * Whether a character is safe to show as it is. Those that are not drive a terminal, break a line,
 * reorder the text around them, or are noncharacters, which XML and strict readers refuse.
 */
bool spile_character_is_inert(uint32_t code);

/* Returns the size of the UTF-8 character that starts the `room` bytes, or 0 if none does. User
 * space has GLib for this. */
uint32_t spile_decode_character(const char *bytes, uint32_t room, uint32_t *code);

/* Writes the inert characters as they are, and every other byte escaped. The result is valid UTF-8,
 * at most four times as long, and is cut only between characters. */
void spile_write_printable(struct spile_writer *writer, const char *bytes, uint32_t length);
