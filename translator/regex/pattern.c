// SPDX-License-Identifier: GPL-2.0-or-later
/* A recursive-descent parser for POSIX extended regular expressions. */
#include "translator/regex/pattern.h"

#include "lib/base/failure.h"

#include <ctype.h>
#include <string.h>

enum {
	DEEPEST_PATTERN = 200,
	MOST_REPEATS = 4096
};

struct reader {
	struct arena *arena;
	const char *at;
	uint32_t group_count, open_groups;
	GError **error;
	bool failed;
};

static struct pattern *read_choice(struct reader *reader);

/* Keeps the first error, and moves to the end of the text so that every caller stops reading. */
static void refuse(struct reader *reader, const char *message)
{
	if (!reader->failed)
		fail(reader->error, "%s", message);
	reader->failed = true;
	reader->at = "";
}

static bool take(struct reader *reader, char wanted)
{
	return *reader->at == wanted && reader->at++;
}

static struct pattern *create(struct reader *reader, enum pattern_kind kind, struct pattern *part)
{
	struct pattern *pattern = ARENA_NEW(reader->arena, struct pattern);

	pattern->kind = kind;
	if (part)
		LIST_APPEND(reader->arena, pattern->parts, part);
	return pattern;
}

static void add_range(struct spile_byte_set *set, uint32_t first, uint32_t last)
{
	for (uint32_t byte = first; byte <= last; byte++)
		set->bits[byte / 64] |= UINT64_C(1) << byte % 64;
}

/* A backslash makes the next character plain, as in SystemTap even between brackets. */
static uint8_t read_character(struct reader *reader)
{
	if (take(reader, '\\') && !*reader->at)
		refuse(reader, "it ends with a backslash");
	return *reader->at ? (uint8_t)*reader->at++ : 0;
}

static void read_class(struct reader *reader, struct spile_byte_set *set)
{
	static const struct {
		const char *name;
		int (*has)(int byte);
	} classes[] = {
		{ "[:alnum:]", isalnum }, { "[:alpha:]", isalpha }, { "[:blank:]", isblank },
		{ "[:cntrl:]", iscntrl }, { "[:digit:]", isdigit }, { "[:graph:]", isgraph },
		{ "[:lower:]", islower }, { "[:print:]", isprint }, { "[:punct:]", ispunct },
		{ "[:space:]", isspace }, { "[:upper:]", isupper }, { "[:xdigit:]", isxdigit },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
		if (!g_str_has_prefix(reader->at, classes[i].name))
			continue;
		reader->at += strlen(classes[i].name);
		for (uint32_t byte = 0; byte < 128; byte++)
			if (classes[i].has((int)byte))
				add_range(set, byte, byte);
		return;
	}
	refuse(reader,
	       "it names an unknown class; there are alnum, alpha, blank, cntrl, digit, graph, "
	       "lower, print, punct, space, upper and xdigit");
}

/*
 * Reads one character between brackets. A collating symbol [.x.] or an equivalence class [=x=] is
 * just x.
 */
static uint8_t read_member(struct reader *reader)
{
	const char *at = reader->at;

	if (at[0] != '[' || (at[1] != '.' && at[1] != '=') || !at[2] || at[3] != at[1] ||
	    at[4] != ']')
		return read_character(reader);
	reader->at += strlen("[.x.]");
	return (uint8_t)at[2];
}

static void read_range(struct reader *reader, struct spile_byte_set *set)
{
	const uint8_t first = read_member(reader);
	const bool is_range = reader->at[0] == '-' && reader->at[1] && reader->at[1] != ']';
	const uint8_t last = is_range && take(reader, '-') ? read_member(reader) : first;

	if (last < first)
		refuse(reader, "a range between brackets runs backwards");
	add_range(set, first, last);
}

static void read_brackets(struct reader *reader, struct spile_byte_set *set)
{
	const bool inverted = take(reader, '^');

	do {
		if (g_str_has_prefix(reader->at, "[:"))
			read_class(reader, set);
		else
			read_range(reader, set);
	} while (*reader->at && *reader->at != ']');
	if (!take(reader, ']'))
		refuse(reader, "a '[' is never closed");
	for (size_t i = 0; inverted && i < G_N_ELEMENTS(set->bits); i++)
		set->bits[i] = ~set->bits[i];
}

static struct pattern *read_group(struct reader *reader)
{
	const uint32_t number = reader->group_count++;

	if (++reader->open_groups > DEEPEST_PATTERN)
		refuse(reader, "its groups nest more than 200 deep");

	struct pattern *group = create(reader, PATTERN_GROUP, read_choice(reader));

	group->group = number;
	reader->open_groups--;
	if (!take(reader, ')'))
		refuse(reader, "a '(' is never closed");
	return group;
}

static struct pattern *read_atom(struct reader *reader)
{
	if (take(reader, '('))
		return read_group(reader);
	if (take(reader, '^'))
		return create(reader, PATTERN_START, NULL);
	if (take(reader, '$'))
		return create(reader, PATTERN_END, NULL);

	struct pattern *atom = create(reader, PATTERN_BYTE, NULL);

	if (strchr("*+?{", *reader->at)) {
		refuse(reader, "a '*', '+', '?' or '{' has nothing before it to repeat");
	} else if (take(reader, '[')) {
		read_brackets(reader, &atom->set);
	} else if (take(reader, '.')) {
		add_range(&atom->set, 0, UINT8_MAX);
	} else {
		const uint8_t byte = read_character(reader);

		add_range(&atom->set, byte, byte);
	}
	return atom;
}

static int32_t read_count(struct reader *reader, int32_t instead)
{
	if (!g_ascii_isdigit(*reader->at))
		return instead;

	const uint64_t count = g_ascii_strtoull(reader->at, (char **)&reader->at, 10);

	if (count > MOST_REPEATS)
		refuse(reader, "a count between braces may be at most 4096");
	return (int32_t)MIN(count, MOST_REPEATS);
}

static void read_bounds(struct reader *reader, struct pattern *repeat)
{
	const char mark = *reader->at++;

	repeat->least = mark == '+';
	repeat->most = mark == '?' ? 1 : PATTERN_NO_LIMIT;
	if (mark != '{')
		return;
	repeat->least = read_count(reader, -1);
	repeat->most = take(reader, ',') ? read_count(reader, PATTERN_NO_LIMIT) : repeat->least;
	if (repeat->least < 0 || !take(reader, '}'))
		refuse(reader, "braces must hold counts, as in {2}, {2,} or {2,5}");
	if (repeat->most != PATTERN_NO_LIMIT && repeat->most < repeat->least)
		refuse(reader, "the counts between braces run backwards");
}

static struct pattern *read_piece(struct reader *reader)
{
	struct pattern *piece = read_atom(reader);

	if (piece->kind == PATTERN_START || piece->kind == PATTERN_END)
		return piece;
	for (uint32_t stacked = 0; *reader->at && strchr("*+?{", *reader->at); stacked++) {
		piece = create(reader, PATTERN_REPEAT, piece);
		read_bounds(reader, piece);
		if (stacked == DEEPEST_PATTERN / 10)
			refuse(reader, "more than 20 repeats stand in a row");
	}
	return piece;
}

static struct pattern *read_choice(struct reader *reader)
{
	struct pattern *choice = create(reader, PATTERN_CHOICE, NULL);

	do {
		struct pattern *sequence = create(reader, PATTERN_SEQUENCE, NULL);

		while (*reader->at && *reader->at != '|' &&
		       (*reader->at != ')' || !reader->open_groups))
			LIST_APPEND(reader->arena, sequence->parts, read_piece(reader));
		LIST_APPEND(reader->arena, choice->parts, sequence);
	} while (take(reader, '|'));
	return choice;
}

struct pattern *pattern_parse(struct arena *arena, const char *text, uint32_t *group_count,
			      GError **error)
{
	struct reader reader = { .arena = arena, .at = text, .group_count = 1, .error = error };
	struct pattern *pattern = read_choice(&reader);

	*group_count = reader.group_count;
	return reader.failed ? NULL : pattern;
}
