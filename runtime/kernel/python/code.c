// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/code.h"

#include "runtime/kernel/unwind/stack.h"

#include <linux/hash.h>

enum {
	LINE_TABLE_BUDGET = 128 << 10,
	OBJECT_TYPE_AT = 8, /* ob_type */
	TYPE_NAME_AT = 24, /* tp_name */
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

void spile_code_reader_start(struct code_reader *reader, struct python_process *process)
{
	reader->process = process;
	reader->budget = LINE_TABLE_BUDGET;
	reader->code_type = reader->file = reader->places_in_use = 0;
}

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

static u32 keep_wide_text(struct code_reader *reader, u64 data, u64 count, u32 width)
{
	const char *const end = reader->text + sizeof(reader->text) - LONGEST_CHARACTER;
	char *at = reader->text;

	while (count && at < end) {
		const u32 part = min_t(u64, count, sizeof(reader->chunk) / width);

		if (!spile_python_read(reader->process, reader->chunk, data, part * width))
			return 0;
		for (u32 i = 0; i < part && at < end; i++)
			at = put_character(at, width == 1 ? reader->chunk[i] :
					       width == 2 ? ((const u16 *)reader->chunk)[i] :
							    ((const u32 *)reader->chunk)[i]);
		data += part * width;
		count -= part;
	}
	return spile_keep_text(reader->text, at - reader->text);
}

static u32 keep_bytes(struct code_reader *reader, u64 data, u64 length)
{
	length = min_t(u64, length, sizeof(reader->text) - 1);
	return spile_python_read(reader->process, reader->text, data, length) ?
		       spile_keep_text(reader->text, length) :
		       0;
}

/* Interns a Python string as UTF-8. Returns its number, or 0 if it cannot be read. */
static u32 keep_string(struct code_reader *reader, u64 string)
{
	struct python_process *process = reader->process;
	const struct spile_python_layout *layout = process->layout;
	u64 length, data = string + layout->ascii_size;
	u32 state, width;

	if (!layout->ascii_size)
		return keep_bytes(reader, string + layout->bytes_data,
				  spile_python_word(process, string + layout->bytes_length));
	length = spile_python_word(process, string + layout->text_length);
	state = spile_python_word(process, string + layout->text_state);
	width = state >> WIDTH_SHIFT & WIDTH_MASK;
	if (!(state & IS_COMPACT) || !(state & IS_ASCII))
		data += WIDE_HEADER + (layout->ascii_size == OLD_ASCII_SIZE ? sizeof(u64) : 0);
	if (!(state & IS_COMPACT))
		data = spile_python_word(process, data);
	if (state & IS_ASCII)
		return keep_bytes(reader, data, length);
	return width == 1 || width == 2 || width == 4 ?
		       keep_wide_text(reader, data, length, width) :
		       0;
}

/*
 * The type is recognised by its name, since a program that embeds Python may have its own
 * copy of it.
 */
static bool is_code(struct code_reader *reader, u64 object)
{
	struct python_process *process = reader->process;
	const u64 type = spile_python_word(process, object + OBJECT_TYPE_AT);
	char name[sizeof("code")];

	if (type && type == reader->code_type)
		return true;
	reader->code_type = type;
	return spile_python_read(process, name, spile_python_word(process, type + TYPE_NAME_AT),
				 sizeof(name)) &&
	       !memcmp(name, "code", sizeof(name));
}

static noinline enum code_result read_place(struct code_reader *reader, u64 code, s64 position,
					    struct spile_frame *frame)
{
	struct python_process *process = reader->process;
	const struct spile_python_layout *layout = process->layout;
	u64 name, file;
	s32 first_line;

	if (!is_code(reader, code))
		return CODE_INVALID;
	name = spile_python_word(process, code + layout->code_name);
	file = spile_python_word(process, code + layout->code_file);
	first_line = spile_python_word(process, code + layout->code_first_line);
	if (name == file && !first_line)
		return CODE_HIDDEN;
	if (!file || file != reader->file)
		reader->file_text = keep_string(reader, file);
	reader->file = file;
	frame->texts.file = reader->file_text;
	frame->texts.name = keep_string(reader, name);
	frame->owner = SPILE_FRAME_IN_PYTHON;
	frame->offset =
		position < 0 ?
			first_line :
			spile_python_line(reader,
					  spile_python_word(process, code + layout->code_lines),
					  first_line, position);
	return CODE_READ;
}

enum code_result spile_read_code(struct code_reader *reader, u64 code, s64 position,
				 struct spile_frame *frame)
{
	const u32 slot = hash_64(code + position, PYTHON_PLACE_BITS);
	struct code_place *place = &reader->places[slot];
	enum code_result result;

	if (reader->places_in_use & BIT_ULL(slot) && place->code == code &&
	    place->position == position) {
		*frame = place->frame;
		return CODE_READ;
	}
	result = read_place(reader, code, position, frame);
	if (result == CODE_READ) {
		*place = (struct code_place){ code, position, *frame };
		reader->places_in_use |= BIT_ULL(slot);
	}
	return result;
}
