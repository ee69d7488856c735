// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decodes a code object's line table, in its three formats: co_lnotab, the co_linetable of Python
 * 3.10, and the location table that replaced it in 3.11.
 */
#include "runtime/kernel/python/code.h"

#include <linux/minmax.h>

enum {
	INSTRUCTION_SIZE = 2,
	RANGE_HAS_NO_LINE = -128,

	/*
	 * Only the first byte of a location entry has its top bit set. It holds a form and a
	 * length.
	 */
	STARTS_LOCATION = 0x80,
	FORM_SAME_LINE = 10, /* the next two forms add 1 and 2 to the line */
	FORM_FIRST_WITH_NUMBER = 13,
	FORM_NO_LINE = 15,
	VARINT_CONTINUES = 0x40,
};

/* The part of a table that has not been copied from the process yet. */
struct source {
	struct code_reader *reader;
	u64 address, left;
	bool is_cut;
};

/* This never has its address passed to a call, so that the decoders keep it in registers. */
struct table {
	struct source *source;
	const u8 *at, *end;
};

/* Copies the next part to the reader's chunk. Returns its size, which is 0 if there is none. */
static noinline u32 copy_chunk(struct source *source)
{
	struct code_reader *reader = source->reader;
	const u32 size = min_t(u64, source->left, sizeof(reader->chunk));

	source->is_cut =
		size && (size > reader->budget ||
			 !spile_python_read(reader->process, reader->chunk, source->address, size));
	if (source->is_cut)
		return 0;
	reader->budget -= size;
	source->address += size;
	source->left -= size;
	return size;
}

/* Returns -1 at the end of the table, or if the rest cannot be read. */
static __always_inline int next_byte(struct table *table)
{
	if (unlikely(table->at == table->end)) {
		table->at = table->source->reader->chunk;
		table->end = table->at + copy_chunk(table->source);
		if (table->at == table->end)
			return -1;
	}
	return *table->at++;
}

/* co_lnotab: pairs of bytes, which add to the position and then to the line. */
static __always_inline u32 line_by_steps(struct table *table, u32 line, s64 position,
					 bool are_signed)
{
	for (int size, step; (size = next_byte(table)) >= 0 && (step = next_byte(table)) >= 0;) {
		position -= size;
		if (position < 0)
			break;
		line += are_signed ? (s8)step : step;
	}
	return table->source->is_cut ? 0 : line;
}

/*
 * Python 3.10: pairs of bytes, which give the length of a range and the change of line before it.
 */
static __always_inline u32 line_by_ranges(struct table *table, u32 line, s64 position)
{
	for (int size, step; (size = next_byte(table)) >= 0 && (step = next_byte(table)) >= 0;) {
		line += (s8)step == RANGE_HAS_NO_LINE ? 0 : (s8)step;
		position -= size;
		if (position < 0)
			return line;
	}
	return 0;
}

/* A varint with six bits in each byte, the lowest first, and the sign in its lowest bit. */
static __always_inline s32 next_signed_varint(struct table *table)
{
	u32 number = 0;
	int byte = VARINT_CONTINUES;

	for (u32 shift = 0; byte >= 0 && byte & VARINT_CONTINUES && shift < 32; shift += 6) {
		byte = next_byte(table);
		number |= (u32)(byte & (VARINT_CONTINUES - 1)) << shift;
	}
	return number & 1 ? -(number >> 1) : number >> 1;
}

static __always_inline u32 line_by_locations(struct table *table, u32 line, s64 position)
{
	for (int byte; (byte = next_byte(table)) >= 0;) {
		const u32 form = byte >> 3 & 0xf;

		if (!(byte & STARTS_LOCATION))
			continue;
		if (form > FORM_SAME_LINE && form != FORM_NO_LINE)
			line += form < FORM_FIRST_WITH_NUMBER ? form - FORM_SAME_LINE :
								next_signed_varint(table);
		position -= ((byte & 7) + 1) * INSTRUCTION_SIZE;
		if (position < 0)
			return table->source->is_cut ? 0 : line;
	}
	return 0;
}

/* An instruction that the compiler gave no line counts for the line before. */
u32 spile_python_line(struct code_reader *reader, u64 bytes, s32 first_line, s64 position)
{
	const struct spile_python_layout *layout = reader->process->layout;
	struct source source = { reader, bytes + layout->bytes_data };
	struct table table = { &source };

	reader->process->has_failed = false;
	source.left = spile_python_word(reader->process, bytes + layout->bytes_length);
	if (reader->process->has_failed)
		return 0;
	if (layout->lines == SPILE_PYTHON_LOCATIONS)
		return line_by_locations(&table, first_line, position);
	if (layout->lines == SPILE_PYTHON_RANGES)
		return line_by_ranges(&table, first_line, position);
	return line_by_steps(&table, first_line, position,
			     layout->lines == SPILE_PYTHON_SIGNED_STEPS);
}
