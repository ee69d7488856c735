#include "lib/base/source.h"

#include <glib.h>
#include <string.h>

const char *location_line_start(struct location at)
{
	const char *newline = memrchr(at.source->text, '\n', at.offset);

	return newline ? newline + 1 : at.source->text;
}

uint32_t location_column(struct location at)
{
	uint32_t column = 1;

	for (const char *byte = location_line_start(at); byte < at.source->text + at.offset; byte++)
		column += (*byte & 0xc0) != 0x80;
	return column;
}

char *location_describe(struct location at)
{
	return g_strdup_printf("%s:%u:%u", at.source->name, at.line, location_column(at));
}
