/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tokens: what the lexer makes, the preprocessor rewrites and the parser reads. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/syntax/operators.h"

struct token {
	int kind; /* a character, or one of the parser's TOKEN_ names */
	struct location at;
	/* A string's or embedded C's contents, an invalid token's problem, or else its spelling. */
	const char *text;
	int64_t number;
	enum operation op;
	bool glued; /* no space or comment comes before it */
};

typedef LIST(struct token) token_list;

/* Reports nothing: a mistake becomes a TOKEN_INVALID, which matters only if the parser gets to it.
 */
token_list lex_apart(struct arena *arena, struct arena *list_arena, const struct source *source);

/* The tree points to the tokens' texts, but not to their list, which need not be kept with them. */
static inline token_list lex(struct arena *arena, const struct source *source)
{
	return lex_apart(arena, arena, source);
}

/* Returns a string literal's value. It ends at the first NUL. */
const char *unescape_string(struct arena *arena, const char *text, size_t length);
/* Names a character that has no place in a script. */
const char *describe_stray_character(struct arena *arena, const char *text, size_t length);
