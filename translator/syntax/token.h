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
	enum operation op; /* of an operator */
	bool glued; /* no space or comment comes before this token */
};

typedef LIST(struct token) token_list;

/*
 * Splits a source into tokens, and reports nothing: a mistake becomes a TOKEN_INVALID, which
 * matters only if the parser gets to it. The texts go in `arena`, as the tree will point to them.
 * The list goes in `list_arena`, which can be freed after parsing.
 */
token_list lex_with_list_arena(struct arena *arena, struct arena *list_arena,
			       const struct source *source);

/* Splits a source into tokens, with one arena for both the texts and the list. */
static inline token_list lex(struct arena *arena, const struct source *source)
{
	return lex_with_list_arena(arena, arena, source);
}

/* Returns the value of a string literal, given without its quotes. An escaped NUL ends it. */
const char *unescape_string(struct arena *arena, const char *text, size_t length);
/* Returns the error message for a character that has no place in a script. */
const char *describe_stray_character(struct arena *arena, const char *text, size_t length);
