// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns Python's strings into UTF-8. */
#include "runtime/kernel/python/code.h"

#include <linux/minmax.h>

enum {
	LONGEST_CHARACTER = 4,

	/* The bit fields `kind`, `compact` and `ascii` in the state of a PyASCIIObject. */
	WIDTH_SHIFT = 2,
	WIDTH_MASK = 7,
	IS_COMPACT = 1 << 5,
	IS_ASCII = 1 << 6,
	/*
	 * A PyCompactUnicodeObject is this much larger than a PyASCIIObject. Before Python 3.12,
	 * where the latter has OLD_ASCII_SIZE, it is one word larger still.
	 */
	WIDE_HEADER = 16,
	OLD_ASCII_SIZE = 48,
};

/*
 * Writes a character as UTF-8. Python represents a byte that it could not decode by a lone
 * surrogate, which becomes that byte again.
 */
static char *put_character(char *at, u32 character)
{
	const u32 extra = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	if (!extra || character - 0xdc80 < 0x80) {
		*at = character;
		return at + 1;
	}
	*at++ = 0xff80 >> extra | character >> 6 * extra;
	for (u32 i = extra; i--;)
		*at++ = 0x80 | (character >> 6 * i & 0x3f);
	return at;
}

static s32 copy_wide_text(struct code_reader *reader, u64 data, u64 count, u32 width)
{
	const char *const end = reader->text + sizeof(reader->text) - LONGEST_CHARACTER;
	char *at = reader->text;

	while (count && at < end) {
		const u32 part = min_t(u64, count, sizeof(reader->chunk) / width);

		if (!spile_python_read(reader->process, reader->chunk, data, part * width))
			return -1;
		for (u32 i = 0; i < part && at < end; i++)
			at = put_character(at, width == 1 ? reader->chunk[i] :
					       width == 2 ? ((const u16 *)reader->chunk)[i] :
							    ((const u32 *)reader->chunk)[i]);
		data += part * width;
		count -= part;
	}
	return at - reader->text;
}

static s32 copy_bytes(struct code_reader *reader, u64 data, u64 length)
{
	length = min_t(u64, length, sizeof(reader->text) - 1);
	return spile_python_read(reader->process, reader->text, data, length) ? length : -1;
}

s32 spile_python_text(struct code_reader *reader, u64 string)
{
	struct python_process *process = reader->process;
	const struct spile_python_layout *layout = process->layout;
	u64 length, data = string + layout->ascii_size;
	u32 state, width;

	if (!layout->ascii_size)
		return copy_bytes(reader, string + layout->bytes_data,
				  spile_python_word(process, string + layout->bytes_length));
	length = spile_python_word(process, string + layout->text_length);
	state = spile_python_word(process, string + layout->text_state) >>
		process->objects->text_state_shift;
	width = state >> WIDTH_SHIFT & WIDTH_MASK;
	if (!(state & IS_COMPACT) || !(state & IS_ASCII))
		data += WIDE_HEADER + (layout->ascii_size == OLD_ASCII_SIZE ? sizeof(u64) : 0);
	if (!(state & IS_COMPACT))
		data = spile_python_word(process, data);
	if (state & IS_ASCII)
		return copy_bytes(reader, data, length);
	return width == 1 || width == 2 || width == 4 ?
		       copy_wide_text(reader, data, length, width) :
		       -1;
}
