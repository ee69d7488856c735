// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/names/cxx_spellings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool cxx_builtin_add(struct cxx_builtin *builtin, const char *word)
{
	if (!strcmp(word, "long"))
		builtin->long_count++;
	else if (!strcmp(word, "short"))
		builtin->is_short = true;
	else if (!strcmp(word, "signed"))
		builtin->is_signed = true;
	else if (!strcmp(word, "unsigned"))
		builtin->is_unsigned = true;
	else if (!strcmp(word, "char") || !strcmp(word, "double") || !strcmp(word, "__int128"))
		builtin->base = word;
	else if (strcmp(word, "int") != 0)
		return false;
	builtin->has_keywords = true;
	return true;
}

const char *cxx_builtin_spell(struct arena *arena, const struct cxx_builtin *builtin)
{
	/* Only a char differs from its signed form. */
	const bool is_signed_char = builtin->is_signed && !g_strcmp0(builtin->base, "char");

	return arena_printf(arena, "%s%s%s%s%s%s", builtin->is_unsigned ? "unsigned " : "",
			    is_signed_char ? "signed " : "", builtin->is_short ? "short " : "",
			    builtin->long_count > 0 ? "long " : "",
			    builtin->long_count > 1 ? "long " : "", builtin->base ?: "int");
}

static const char *take_character(struct arena *arena, const char **text)
{
	const char *start = *text + 1;
	const char *end = *start && start[1] ? strchr(start + 1 + (*start == '\\'), '\'') : NULL;

	if (!end)
		return NULL;

	g_autofree char *escaped = g_strndup(start, (size_t)(end - start));
	g_autofree char *plain = g_strcompress(escaped);

	*text = end + 1;
	return arena_printf(arena, "%ld",
			    g_str_has_prefix(escaped, "\\x") ? strtol(escaped + 2, NULL, 16) :
							       (long)*plain);
}

const char *cxx_take_constant(struct arena *arena, const char **text)
{
	const char *cast_end = **text == '(' ? strchr(*text, ')') : NULL;
	const char *at = cast_end ? cast_end + 1 : *text;
	const bool is_negative = *at == '-';
	char *end;

	if (**text == '\'')
		return take_character(arena, text);
	if (!g_ascii_isdigit(at[is_negative]))
		return NULL;

	const uint64_t magnitude = g_ascii_strtoull(at + is_negative, &end, 0);

	*text = end + strspn(end, "uUlL");
	return arena_printf(arena, "%s%" PRIu64, is_negative ? "-" : "", magnitude);
}

#define STRING_OF(type) \
	"std::basic_string<" type ",std::char_traits<" type ">,std::allocator<" type ">>"
#define OF_CHAR(name) "std::basic_" name "<char,std::char_traits<char>>"

const char *cxx_standard_typedef(const char *word)
{
	static const struct {
		const char *name, *meaning;
	} typedefs[] = {
		{ "size_t", "unsigned long" },
		{ "ssize_t", "long" },
		{ "ptrdiff_t", "long" },
		{ "intptr_t", "long" },
		{ "uintptr_t", "unsigned long" },
		{ "off_t", "long" },
		{ "int8_t", "signed char" },
		{ "int16_t", "short" },
		{ "int32_t", "int" },
		{ "int64_t", "long" },
		{ "uint8_t", "unsigned char" },
		{ "uint16_t", "unsigned short" },
		{ "uint32_t", "unsigned" },
		{ "uint64_t", "unsigned long" },
		{ "nullptr_t", "decltype(nullptr)" },
		{ "FILE", "_IO_FILE" },
		{ "string", STRING_OF("char") },
		{ "wstring", STRING_OF("wchar_t") },
		{ "string_view", OF_CHAR("string_view") },
		{ "istream", OF_CHAR("istream") },
		{ "ostream", OF_CHAR("ostream") },
		{ "iostream", OF_CHAR("iostream") },
		{ "streambuf", OF_CHAR("streambuf") },
		{ "ifstream", OF_CHAR("ifstream") },
		{ "ofstream", OF_CHAR("ofstream") },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(typedefs); i++)
		if (typedefs[i].name[0] == word[0] && !strcmp(typedefs[i].name, word))
			return typedefs[i].meaning;
	return NULL;
}
