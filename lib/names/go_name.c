// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/names/go_name.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

/* Stands for a pointer receiver's *, so that fnmatch() takes it for an ordinary character. */
#define POINTER_MARK "&"

struct go_name {
	GString *plain; /* the name without its type arguments */
	GString *arguments; /* those, with their brackets */
};

static void go_name_clear(struct go_name *name)
{
	g_string_free(name->plain, TRUE);
	g_string_free(name->arguments, TRUE);
}

#define auto_go_name __attribute__((cleanup(go_name_clear))) struct go_name

static bool starts_identifier(char character)
{
	return g_ascii_isalpha(character) || character == '_' || (unsigned char)character >= 0x80;
}

/*
 * The code of a generic function is shared by all types of one shape, and is named after that, as
 * "go.shape.int". Before Go 1.20 the argument's position follows, as in "go.shape.int_0".
 */
static size_t shape_mark_length(const char *text)
{
	const size_t digits = *text == '_' ? strspn(text + 1, "0123456789") : 0;

	if (g_str_has_prefix(text, "go.shape."))
		return strlen("go.shape.");
	return digits && strchr(",]", text[1 + digits]) ? 1 + digits : *text == ' ';
}

static struct go_name split(const char *text, bool keeps_receiver_kind)
{
	struct go_name name = { g_string_new(NULL), g_string_new(NULL) };
	unsigned int open = 0;

	while (*text && strcmp(text, ".abi0") != 0 && strcmp(text, ".abiinternal") != 0) {
		if (open && shape_mark_length(text)) {
			text += shape_mark_length(text);
		} else if (open || *text == '[') {
			open += (unsigned int)((*text == '[') - (*text == ']'));
			g_string_append_c(name.arguments, *text++);
		} else if (g_str_has_prefix(text, "(*") && starts_identifier(text[2])) {
			g_string_append(name.plain, keeps_receiver_kind ? "(" POINTER_MARK : "");
			text += strlen("(*");
		} else if (g_str_has_prefix(text, "%2e")) {
			/* The linker escapes the dots in the last part of an import path. */
			g_string_append_c(name.plain, '.');
			text += strlen("%2e");
		} else {
			g_string_append_len(name.plain, text,
					    keeps_receiver_kind || !strchr("()", *text));
			text++;
		}
	}
	return name;
}

static bool takes_any_arguments(const struct go_name *pattern)
{
	const char *text = pattern->arguments->str;

	return !*text || !strcmp(text, "[...]") || !strcmp(text, "[*]");
}

bool go_name_matches(const char *pattern_text, const char *name_text, bool is_lenient)
{
	auto_go_name pattern = split(pattern_text, !is_lenient);
	auto_go_name name = split(name_text, !is_lenient);

	/* A pattern that names the ABI wants that symbol alone. */
	if (strstr(pattern_text, ".abi") && !strstr(name_text, ".abi"))
		return false;
	if (takes_any_arguments(&pattern) ? pattern.arguments->len && !name.arguments->len :
					    !g_string_equal(pattern.arguments, name.arguments))
		return false;
	for (const char *start = name.plain->str;; start++) {
		if (!fnmatch(pattern.plain->str, start, 0))
			return true;
		start = is_lenient ? strchr(start, '/') : NULL;
		if (!start)
			return false;
	}
}

bool go_name_has_wildcards(const char *pattern)
{
	auto_go_name name = split(pattern, true);

	return strpbrk(name.plain->str, "*?");
}

char *go_name_stem(const char *name)
{
	auto_go_name parts = split(name, false);

	return g_strdup(parts.plain->str);
}
