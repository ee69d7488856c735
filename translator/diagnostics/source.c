// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/diagnostics/source.h"

#include <glib.h>
#include <string.h>

const char *location_line_start(struct location at)
{
	const char *newline = memrchr(at.source->text, '\n', at.offset);

	return newline ? newline + 1 : at.source->text;
}

static uint32_t count_characters(const char *from, const char *to)
{
	uint32_t count = 0;

	for (; from < to; from++)
		count += (*from & 0xc0) != 0x80;
	return count;
}

uint32_t location_column(struct location at)
{
	return 1 + count_characters(location_line_start(at), at.source->text + at.offset);
}

char *location_describe_next(struct location_cursor *cursor, struct location at)
{
	if (cursor->at.source == at.source && cursor->at.line == at.line) {
		const char *last = at.source->text + cursor->at.offset,
			   *next = at.source->text + at.offset;

		cursor->column += count_characters(last, next) - count_characters(next, last);
	} else {
		cursor->column = location_column(at);
	}
	cursor->at = at;
	return g_strdup_printf("%s:%u:%u", at.source->name, at.line, cursor->column);
}

char *location_describe(struct location at)
{
	return location_describe_next(&(struct location_cursor){ 0 }, at);
}
