/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stages between the lexer and the parser. Each rewrites a list of tokens. */
#pragma once

#include "translator/syntax/token.h"

/* The macros that every file can use. */
struct macro_library;

struct macro_library *macro_library_create(struct compilation *compilation);
void macro_library_destroy(struct macro_library *library);
/* Takes the definitions in a .stpm file. */
void macro_library_add(struct macro_library *library, token_list tokens);

/* Runs the three stages below, in that order. */
token_list preprocess(struct compilation *compilation, const struct macro_library *library,
		      token_list tokens);

/* $1, @1, $# and @#. One that was not given becomes an invalid token. */
token_list paste_arguments(struct compilation *compilation, token_list tokens);
/* @define, and the use of macros. */
token_list expand_macros(struct compilation *compilation, const struct macro_library *library,
			 token_list tokens);
/* %( ... %? ... %: ... %). A %( with no %? is a macro's body, and is left alone. */
token_list choose_conditionals(struct compilation *compilation, token_list tokens);

/* A stage that finds nothing to do returns its input, since a copy of a large script is costly. */
bool tokens_include(token_list tokens, int kind);
/* Reports it if they are not. */
bool tokens_are_within_limit(struct compilation *compilation, token_list tokens);

/* Returns the index of the %) that closes the %( at `open`, or the count if none does. */
uint32_t find_conditional_end(token_list tokens, uint32_t open);

static inline token_list token_range(token_list tokens, uint32_t start, uint32_t end)
{
	return (token_list){ tokens.items + start, end - start };
}
