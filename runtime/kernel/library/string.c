// SPDX-License-Identifier: GPL-2.0-or-later
/* Copying, comparing and appending to a script's strings, for generated code. */
#include "runtime/kernel/library/string.h"

void spile_string_copy(struct spile_string *to, const struct spile_string *from)
{
	const spile_word *word = (const spile_word *)from, *last = spile_last_word(from);

	for (spile_word *at = (spile_word *)to; word <= last;)
		*at++ = *word++;
}

int32_t spile_string_compare(const struct spile_string *a, const struct spile_string *b)
{
	const uint8_t *left = (const uint8_t *)a->text, *right = (const uint8_t *)b->text;

	while (*left && *left == *right) {
		left++;
		right++;
	}
	return *left - *right;
}

void spile_append(const struct spile_context *c, struct spile_string *to,
		  const struct spile_string *from)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_write_bytes(&writer, from->text, from->length);
	string_close(to, &writer);
}

void spile_append_number(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, int64_t value)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_format_number(&writer, conversion, value);
	string_close(to, &writer);
}

void spile_append_string(const struct spile_context *c, struct spile_string *to,
			 struct spile_conversion conversion, const struct spile_string *from)
{
	struct spile_writer writer = string_open(c, to, to->length);

	spile_format_bytes(&writer, conversion, from->text, from->length);
	string_close(to, &writer);
}

void spile_string_end_at_nul(struct spile_string *string)
{
	string->length = 0;
	while (string->text[string->length])
		string->length++;
}

void spile_string_set_text(const struct spile_context *c, struct spile_string *string,
			   const char *text)
{
	uint32_t length = 0;

	for (; length < c->string_room && text[length]; length++)
		string->text[length] = text[length];
	spile_string_end_at(string, length);
}

void spile_string_close_marked(struct spile_string *string, struct spile_writer *writer)
{
	for (char *dot = writer->at; writer->cut && dot > string->text && writer->at - dot < 3;)
		*--dot = '.';
	string_close(string, writer);
}

void spile_write_decimal(struct spile_writer *writer, int64_t value)
{
	spile_format_number(writer, spile_plain_conversion('d', 0), value);
}

void spile_write_hex(struct spile_writer *writer, uint64_t value)
{
	spile_format_number(writer, spile_plain_conversion('p', 0), (int64_t)value);
}
