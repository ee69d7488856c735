// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/python/code.h"

#include "runtime/kernel/python/objects.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/hash.h>

enum {
	LINE_TABLE_BUDGET = 128 << 10,
};

void spile_code_reader_start(struct code_reader *reader, struct python_process *process)
{
	reader->process = process;
	reader->budget = LINE_TABLE_BUDGET;
	reader->code_type = reader->file = reader->places_in_use = 0;
}

/* Interns a Python string as UTF-8. Returns its number, or 0 if it cannot be read. */
static u32 keep_string(struct code_reader *reader, u64 string)
{
	const s32 length = spile_python_text(reader, string);

	return length < 0 ? 0 : spile_keep_text(reader->text, length);
}

/*
 * The type is recognised by its name, since a program that embeds Python may have its own
 * copy of it.
 */
static bool is_code(struct code_reader *reader, u64 object)
{
	struct python_process *process = reader->process;
	const u64 type = python_type_of(process, object);
	char name[sizeof("code")];

	if (type && type == reader->code_type)
		return true;
	reader->code_type = type;
	return spile_python_read(process, name, python_field(process, type, TYPE_NAME),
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
