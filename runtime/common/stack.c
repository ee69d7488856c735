// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames as text, for a script's strings and for spile-run's output alike. */
#include "runtime/common/stack.h"

#include "runtime/common/format.h"

static void write_number(struct spile_writer *writer, const char *before, char letter,
			 uint64_t value)
{
	spile_write_text(writer, before);
	spile_format_number(
		writer,
		(struct spile_conversion){ SPILE_FORMAT_UNSET, SPILE_FORMAT_UNSET, 0, letter },
		(int64_t)value);
}

static const char *base_name(const char *path)
{
	const char *base = path;

	for (; *path; path++)
		if (*path == '/')
			base = path + 1;
	return base;
}

/* Names come from traced programs. In the lines of a stack they are made printable, but a script
 * that asks for one name gets its bytes. A folded stack keeps ';' for between its frames. */
static void write_name(struct spile_writer *writer, enum spile_frame_style style, const char *name)
{
	char *const start = writer->at;
	uint32_t length = 0;

	/* Nearly every name is plain ASCII, which is copied far quicker than it is escaped. */
	while (name[length] >= ' ' && name[length] <= '~')
		length++;

	const bool needs_escapes = style < SPILE_STYLE_DATA && (name[length] || writer->cut);

	while (name[length])
		length++;
	(needs_escapes ? spile_write_printable : spile_write_bytes)(writer, name, length);
	for (char *at = start; style == SPILE_STYLE_FOLDED && at < writer->at; at++)
		if (*at == ';')
			*at = ':';
}

static void write_source(struct spile_writer *writer, enum spile_frame_style style,
			 const struct spile_frame_name *name)
{
	write_name(writer, style, name->source);
	write_number(writer, ":", 'u', name->line);
}

static void write_image(struct spile_writer *writer, enum spile_frame_style style,
			const char *image, const struct spile_frame_name *name)
{
	spile_write_text(writer, " [");
	write_name(writer, style, image);
	if (!name->function)
		write_number(writer, "+0x", 'x', name->offset);
	spile_write_char(writer, ']');
}

static void write_function(struct spile_writer *writer, enum spile_frame_style style,
			   const struct spile_frame_name *name)
{
	spile_write_text(writer, style == SPILE_STYLE_FULL ? " : " : "");
	write_name(writer, style, name->function);
	if (style == SPILE_STYLE_NAME)
		return;
	if (name->is_inlined) {
		spile_write_text(writer, " (inlined)");
		return;
	}
	write_number(writer, "+0x", 'x', name->offset);
	if (style == SPILE_STYLE_FULL || style == SPILE_STYLE_DATA)
		write_number(writer, "/0x", 'x', name->size);
}

static void write_native(struct spile_writer *writer, enum spile_frame_style style,
			 const struct spile_frame_name *name)
{
	if (style == SPILE_STYLE_FULL || !name->function)
		write_number(writer, style == SPILE_STYLE_FULL ? " 0x" : "0x", 'x', name->address);
	if (name->function)
		write_function(writer, style, name);
	if (style == SPILE_STYLE_FULL && name->source) {
		spile_write_text(writer, " at ");
		write_source(writer, style, name);
	}
	if (name->image && style != SPILE_STYLE_NAME && style != SPILE_STYLE_BRIEF)
		write_image(writer, style,
			    style == SPILE_STYLE_SIMPLE ? base_name(name->image) : name->image,
			    name);
	if (style < SPILE_STYLE_DATA)
		spile_write_char(writer, '\n');
}

/* A package's __init__.py or __main__.py says little without its folder. */
static const char *module_name(const char *path)
{
	const char *name = base_name(path);

	if (name > path && name[0] == '_' && name[1] == '_')
		for (name--; name > path && name[-1] != '/';)
			name--;
	return name;
}

static void write_python(struct spile_writer *writer, enum spile_frame_style style,
			 const struct spile_frame_name *name)
{
	spile_write_text(writer, style == SPILE_STYLE_FULL ? " " : "");
	write_name(writer, style, name->function);
	if (style == SPILE_STYLE_NAME)
		return;
	spile_write_text(writer, " (");
	write_name(writer, style, module_name(name->source));
	if (name->line)
		write_number(writer, ":", 'u', name->line);
	spile_write_char(writer, ')');
	if (style == SPILE_STYLE_FULL && module_name(name->source) != name->source)
		write_image(writer, style, name->source, name);
	if (style < SPILE_STYLE_FOLDED)
		spile_write_char(writer, '\n');
}

/* A function with no symbol goes by its start, so that all its frames are alike. */
static void write_folded(struct spile_writer *writer, const struct spile_frame_name *name)
{
	const char *text = name->function ?: name->image ? base_name(name->image) : "[unknown]";

	write_name(writer, SPILE_STYLE_FOLDED, text);
	if (!name->function && name->image)
		write_number(writer, "+0x", 'x', name->start ?: name->offset);
}

void spile_write_frame(struct spile_writer *writer, enum spile_frame_style style,
		       const struct spile_frame_name *name)
{
	if (style == SPILE_STYLE_IMAGE)
		spile_write_text(writer, name->image ?: "");
	else if (style == SPILE_STYLE_SOURCE && name->source)
		write_source(writer, style, name);
	else if (style == SPILE_STYLE_SOURCE)
		write_number(writer, "0x", 'x', name->address);
	else if (name->is_python)
		write_python(writer, style, name);
	else if (style == SPILE_STYLE_FOLDED)
		write_folded(writer, name);
	else
		write_native(writer, style, name);
}

void spile_write_stack_ending(struct spile_writer *writer, enum spile_stack_ending ending)
{
	static const char *const reasons[SPILE_STACK_ENDINGS] = {
		[SPILE_STACK_TOO_DEEP] = "it is deeper than MAXBACKTRACE",
		[SPILE_STACK_NO_DATA] = "this file's frame data was not loaded",
		[SPILE_STACK_NO_RULE] = "nothing says how to unwind this frame",
		[SPILE_STACK_UNREADABLE] = "the rest of it could not be read",
		[SPILE_STACK_BAD_DATA] = "this file's frame data is not valid",
		[SPILE_STACK_STRING_FULL] = "its string was cut at MAXSTRINGLEN",
		[SPILE_STACK_TABLE_FULL] = "it was not kept, for want of STP_STACK_MEMORY",
	};

	if (!reasons[ending])
		return;
	spile_write_text(writer, " (stack cut short: ");
	spile_write_text(writer, reasons[ending]);
	spile_write_text(writer, ")\n");
}

/* Ends the text at the mark, and returns what followed, or NULL. */
static char *cut_at(char *text, char mark)
{
	while (text && *text && *text != mark)
		text++;
	if (!text || !*text)
		return NULL;
	*text = '\0';
	return text + 1;
}

static uint64_t read_hexadecimal(const char *text)
{
	uint64_t value = 0;

	for (; *text; text++)
		value = *text == 'x' ? 0 :
				       value << 4 | (uint64_t)(*text <= '9' ? *text - '0' :
									      *text - 'a' + 10);
	return value;
}

void spile_split_kernel_symbol(char *text, struct spile_frame_name *name)
{
	char *offset = cut_at(text, '+'), *size = cut_at(offset, '/'),
	     *module = cut_at(cut_at(size, ' '), '[');

	if (!size)
		return;
	cut_at(module, ']');
	name->function = text;
	name->offset = read_hexadecimal(offset);
	name->size = read_hexadecimal(size);
	name->image = module ?: "kernel";
}
