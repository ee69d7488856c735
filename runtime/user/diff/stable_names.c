// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/diff/stable_names.h"

#include <string.h>

/* If the text ends with the mark and some of the characters, returns its length without those. */
static size_t length_without(const char *text, size_t length, const char *mark,
			     const char *characters)
{
	const size_t mark_length = strlen(mark);
	size_t start = length;

	while (start && strchr(characters, text[start - 1]))
		start--;
	return start < length && start >= mark_length &&
			       !memcmp(text + start - mark_length, mark, mark_length) ?
		       start - mark_length :
		       length;
}

/* "handle (web.py:12)" becomes "handle (web.py)". */
static char *python_name(const char *name)
{
	if (!g_str_has_suffix(name, ")"))
		return g_strdup(name);
	return g_strdup_printf(
		"%.*s)", (int)length_without(name, strlen(name) - 1, ":", G_CSET_DIGITS), name);
}

/* A note ends with a label of group_label(), so "[held up by db (12/13)]" becomes
 * "[held up by db]". */
static char *note_name(const char *name)
{
	if (!g_str_has_suffix(name, ")]"))
		return g_strdup(name);

	const size_t whole = strlen(name) - strlen(")]"),
		     kept = length_without(name, whole, " (", G_CSET_DIGITS "/");

	return kept == whole ? g_strdup(name) : g_strdup_printf("%.*s]", (int)kept, name);
}

/* V8 writes "JS:*parse /srv/app.js:10:5", where the sign tells how far the code was optimised. That
 * becomes "JS:parse app.js". Gives NULL for any other name. */
static char *javascript_name(const char *name)
{
	const size_t whole = strlen(name),
		     with_line = length_without(name, whole, ":", G_CSET_DIGITS),
		     length = length_without(name, with_line, ":", G_CSET_DIGITS);
	const char *colon = memchr(name, ':', length),
		   *space = colon ? memrchr(colon, ' ', length - (size_t)(colon - name)) : NULL;

	if (with_line == whole || !space)
		return NULL;

	const char *function = colon + 1 + strspn(colon + 1, "~^+*'"),
		   *file = (const char *)memrchr(space, '/', length - (size_t)(space - name)) ?:
												space;

	return g_strdup_printf("%.*s%.*s %.*s", (int)(colon + 1 - name), name,
			       (int)(space - function), function, (int)(name + length - file - 1),
			       file + 1);
}

/* The compiler numbers its copies of a function anew in each build. Go's names have dots of their
 * own, so a mark counts only before a number. */
static size_t length_without_clone_marks(const char *name)
{
	static const char *const marks[] = { ".isra.",	   ".constprop.",   ".part.",	".llvm.",
					     ".lto_priv.", ".specialized.", ".__uniq.", ".cold." };
	size_t length = strlen(name), earlier = 0;

	if (g_str_has_suffix(name, ".cold"))
		length -= strlen(".cold");
	while (length != earlier) {
		earlier = length;
		for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
			length = length_without(name, length, marks[i], G_CSET_DIGITS);
	}
	return length;
}

/* A function with no symbol is called "libz.so.1+0x3a40", and has another address in another
 * build. So all of a file's become one, "[libz.so.1]". */
static char *native_name(const char *name)
{
	const size_t whole = strlen(name),
		     file = length_without(name, whole, "+0x", G_CSET_DIGITS "abcdef");

	if (file < whole)
		return g_strdup_printf("[%.*s]", (int)file, name);
	return javascript_name(name) ?: g_strndup(name, length_without_clone_marks(name) ?: whole);
}

char *stable_name_of(const struct location *location)
{
	switch (location->kind) {
	case LOCATION_PYTHON:
		return python_name(location->function);
	case LOCATION_NOTE:
		return note_name(location->function);
	case LOCATION_PROCESS:
		return g_strdup(location->function);
	default:
		return native_name(location->function);
	}
}
