/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * printf's conversions. The translator checks formats with this code. spile-run applies it for
 * printf and the module for sprintf, so the two always agree.
 */
#pragma once

#include "runtime/common/writer.h"

enum spile_format_flag {
	SPILE_FORMAT_LEFT = 1,
	SPILE_FORMAT_ZEROS = 2,
	SPILE_FORMAT_PLUS = 4,
	SPILE_FORMAT_SPACE = 8,
	SPILE_FORMAT_ALTERNATE = 16,
};

enum {
	SPILE_FORMAT_UNSET = -1, /* the format gives no width, or no precision */
	SPILE_FORMAT_FROM_ARGUMENT = -2, /* the format gives it as a star */
	SPILE_FORMAT_WIDEST = 8192, /* a larger width or precision is taken as this */
	SPILE_LARGEST_DUMP = 4096, /* in bytes, for %m and %M */
};

/* One conversion, such as %-8.3d. The struct is small enough to be passed in a register. */
struct spile_conversion {
	int16_t width;
	int16_t precision;
	uint16_t flags; /* of enum spile_format_flag */
	uint16_t letter; /* such as 'd' */
};

/* Either `length` bytes of literal `text`, or, where that is NULL, a conversion. */
struct spile_format_piece {
	const char *text;
	uint32_t length;
	struct spile_conversion conversion;
};

/* Reads the first piece of a nonempty format. Returns the rest, or NULL for a bad conversion. */
const char *spile_format_next(const char *format, struct spile_format_piece *piece);

/* %m and %M take an address, but what they format is the bytes that were read there. */
static inline bool spile_conversion_reads_memory(struct spile_conversion conversion)
{
	return conversion.letter == 'm' || conversion.letter == 'M';
}

static inline bool spile_conversion_formats_bytes(struct spile_conversion conversion)
{
	return conversion.letter == 's' || spile_conversion_reads_memory(conversion);
}

/* Brings a width or a precision into range. */
static inline int16_t spile_format_clamp(int64_t value)
{
	return (int16_t)(value < 0 ? 0 : value > SPILE_FORMAT_WIDEST ? SPILE_FORMAT_WIDEST : value);
}

/* For all conversions but %s, %m and %M. The caller has replaced any star by its value. */
void spile_format_number(struct spile_writer *writer, struct spile_conversion conversion,
			 int64_t value);
/* For %s, %m and %M. */
void spile_format_bytes(struct spile_writer *writer, struct spile_conversion conversion,
			const char *bytes, uint32_t length);

/* Shorthand for a conversion such as "%d" or "%#x". */
static inline struct spile_conversion spile_plain_conversion(char letter, uint16_t flags)
{
	return (struct spile_conversion){ SPILE_FORMAT_UNSET, SPILE_FORMAT_UNSET, flags,
					  (uint16_t)letter };
}
