// SPDX-License-Identifier: GPL-2.0-or-later
/* The lexer's helpers for escapes and for stray characters. */
#include "translator/syntax/token.h"

#include <string.h>

static char read_digits(const char **at, const char *end, int base, int most)
{
	int value = 0;

	for (; most-- && *at < end && g_ascii_isxdigit(**at) && g_ascii_xdigit_value(**at) < base;
	     ++*at)
		value = (value * base + g_ascii_xdigit_value(**at)) & 0xff;
	return (char)value;
}

const char *unescape_string(struct arena *arena, const char *text, size_t length)
{
	static const char letters[] = "abtnvfr";
	char *value = arena_alloc(arena, length + 1), *out = value;

	for (const char *at = text, *end = text + length; at < end;) {
		if (*at++ != '\\') {
			*out++ = at[-1];
		} else if (*at >= '0' && *at <= '7') {
			*out++ = read_digits(&at, end, 8, 3);
		} else if (*at == 'x' && at + 1 < end && g_ascii_isxdigit(at[1])) {
			at++;
			*out++ = read_digits(&at, end, 16, INT_MAX);
		} else if (strchr(letters, *at)) {
			*out++ = (char)('\a' + (strchr(letters, *at++) - letters));
		} else {
			*out++ = *at++;
		}
	}
	return value;
}

const char *describe_stray_character(struct arena *arena, const char *text, size_t length)
{
	const gunichar character = g_utf8_get_char_validated(text, (gssize)length);

	if (!g_unichar_validate(character) || character < ' ' || character == 0x7f)
		return arena_printf(arena, "stray byte 0x%02x", (uint8_t)text[0]);
	if (character == '\'')
		return "strings are written in double quotes, not single ones";
	if (character >= 0x2018 && character <= 0x201f)
		return arena_printf(arena, "curly quote %s (U+%04X): use a straight \" instead",
				    text, character);
	if (character == 0xa0 || character == 0x202f || character == 0x2007)
		return arena_printf(arena, "no-break space (U+%04X): use a plain space instead",
				    character);
	if (g_unichar_isspace(character) || g_unichar_iszerowidth(character))
		return arena_printf(arena, "invisible character U+%04X: remove it", character);
	if (g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION || character == 0x2212)
		return arena_printf(arena, "dash %s (U+%04X): use a plain - instead", text,
				    character);
	return arena_printf(arena, "stray character '%s' (U+%04X)", text, character);
}
