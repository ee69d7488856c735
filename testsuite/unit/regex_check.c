// SPDX-License-Identifier: GPL-2.0-or-later
/* regex-check SEED COUNT: compares Spile's matcher with regexec() on generated patterns. */
#include "translator/regex/regex.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	TEXTS_PER_PATTERN = 30
};

static GRand *dice;

#define PICK(...)                                            \
	(((const char *[]){ __VA_ARGS__ })[g_rand_int_range( \
		dice, 0, G_N_ELEMENTS(((const char *[]){ __VA_ARGS__ })))])

/* glibc has known faults with anchors in groups, so they stand only at the top. */
static void add_choice(GString *pattern, int depth)
{
	do {
		g_string_append(pattern, depth ? "" : PICK("", "", "", "^"));
		for (int pieces = g_rand_int_range(dice, 1, 4); pieces--;) {
			if (depth < 2 && !g_rand_int_range(dice, 0, 3)) {
				add_choice(g_string_append_c(pattern, '('), depth + 1);
				g_string_append_c(pattern, ')');
			} else {
				g_string_append(pattern, PICK("a", "a", "b", "b", "c", ".", "\\.",
							      "[ab]", "[^a]", "[a-c1]", "[]a-]",
							      "[[:digit:]]", "[^[:alpha:].]"));
			}
			g_string_append(pattern, PICK("", "", "", "", "*", "+", "?", "{2}", "{0,2}",
						      "{1,}"));
		}
		g_string_append(pattern, depth ? "" : PICK("", "", "", "$"));
	} while (!g_rand_int_range(dice, 0, 3) && g_string_append_c(pattern, '|'));
}

/* A group's place is not always unique, but it must lie within the match. */
static bool groups_fit(const struct spile_regex *regex, const char *text, struct spile_span whole,
		       void *scratch)
{
	for (uint32_t group = 1; group < regex->group_count; group++) {
		struct spile_span span;

		if (!spile_regex_find(regex, text, group, scratch, NULL, &span) ||
		    span.from > span.to ||
		    (span.from < span.to && (span.from < whole.from || span.to > whole.to)))
			return false;
	}
	return true;
}

static bool agree(const struct spile_regex *ours, const regex_t *theirs, const char *text,
		  int *matches)
{
	g_autofree void *scratch = g_malloc(spile_regex_scratch_size(ours));
	struct spile_span span;
	regmatch_t expected;
	const bool matched = !regexec(theirs, text, 1, &expected, 0);

	*matches += matched;
	if (spile_regex_matches(ours, text, scratch) != matched ||
	    spile_regex_find(ours, text, 0, scratch, NULL, &span) != matched)
		return false;
	return !matched || ((int)span.from == expected.rm_so && (int)span.to == expected.rm_eo &&
			    groups_fit(ours, text, span, scratch));
}

static bool check_pattern(const char *pattern, int *matches)
{
	struct arena *arena = arena_create();
	const struct regex *ours = regex_compile(arena, pattern, NULL);
	regex_t theirs;
	bool ok = !regcomp(&theirs, pattern, REG_EXTENDED) && ours &&
		  ours->tables.group_count == theirs.re_nsub + 1;
	g_autoptr(GString) text = g_string_new(NULL);

	for (int i = 0; ok && i < TEXTS_PER_PATTERN; i++) {
		g_string_truncate(text, 0);
		for (int length = g_rand_int_range(dice, 0, 10); length--;)
			g_string_append(text,
					PICK("a", "a", "a", "b", "b", "c", ".", "1", "]", "\351"));
		ok = agree(&ours->tables, &theirs, text->str, matches);
	}
	if (!ok)
		printf("'%s' differs on '%s'\n", pattern, text->str);
	regfree(&theirs);
	arena_destroy(arena);
	return ok;
}

int main(int argc, char **argv)
{
	int matches = 0, failures = 0;
	const int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

	dice = g_rand_new_with_seed(argc > 2 ? (guint32)strtol(argv[1], NULL, 10) : 0);
	for (int i = 0; i < count; i++) {
		g_autoptr(GString) pattern = g_string_new(NULL);

		add_choice(pattern, 0);
		failures += !check_pattern(pattern->str, &matches);
	}
	printf("%d of %d texts matched\n", matches, count * TEXTS_PER_PATTERN);
	return failures > 0;
}
