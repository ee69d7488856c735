/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The preprocessor. It works on tokens and not on text, in three stages that each rewrite the whole
 * list of a file. The order is the language's:
 *
 * 1. Arguments. $1 becomes the tokens of the first command-line argument, and @1 a string of it.
 *    They come first, so that an argument can be used in a macro or a condition.
 * 2. Macros. @define takes effect from where it stands to the end of its file, or everywhere if it
 *    is in a .stpm file. A macro's arguments are expanded before its body, and it may not use
 *    itself. In Spile's own files, @SPILE_NAME is an enumerator of runtime/common/intrinsics.def.
 * 3. Conditionals. They come last, so that a macro can hold or supply a condition. It follows that
 *    a @define inside a conditional is made whichever branch is chosen. A .stpm file is the
 *    exception: its conditionals are chosen first.
 *
 * A token keeps the location at which it was written. So a macro's body counts as part of the file
 * that defined it, and its arguments as part of the file that used it. Name lookup and the checks
 * for guru mode go by that location.
 *
 * Where a mistake might lie in a branch that is not chosen, such as an argument that was not given,
 * a stage does not report it. It leaves a TOKEN_INVALID, which the parser reports if it gets there.
 */
#pragma once

#include "translator/syntax/token.h"

/* The macros that every file can use. */
struct macro_library;

struct macro_library *macro_library_create(struct compilation *compilation);
void macro_library_destroy(struct macro_library *library);
/* Adds the definitions of a .stpm file to the library. */
void macro_library_add(const struct macro_library *library, token_list tokens);
/*
 * Adds one of Spile's own .stpm files, in which each @define starts a line. The file is lexed only
 * when one of its macros is first looked up.
 */
void macro_library_add_lazily(const struct macro_library *library, const struct source *source);

/* Runs the three stages below, in that order. */
token_list preprocess(struct compilation *compilation, const struct macro_library *library,
		      token_list tokens);

/* Replaces $1, @1, $# and @#. An argument that was not given becomes an invalid token. */
token_list paste_arguments(struct compilation *compilation, token_list tokens);
/* Reads each @define, and expands each use of a macro. Returns no tokens after an error. */
token_list expand_macros(struct compilation *compilation, const struct macro_library *library,
			 token_list tokens);
/*
 * Replaces each %( ... %? ... %: ... %) by one branch. A %( with no %? is a macro's body, and
 * stays.
 */
token_list choose_conditionals(struct compilation *compilation, token_list tokens);

/*
 * Whether any token is of that kind. A stage with nothing to do uses this to avoid a costly copy.
 */
bool tokens_include(token_list tokens, int kind);
/* Returns false, and reports an error, if the list has more tokens than a file may have. */
bool tokens_are_within_limit(struct compilation *compilation, token_list tokens);

/* Returns the index of the %) that closes the %( at `open`, or the count if none does. */
uint32_t find_conditional_end(token_list tokens, uint32_t open);

/* Returns a view of the tokens from `start` up to `end`, which shares their storage. */
static inline token_list token_range(token_list tokens, uint32_t start, uint32_t end)
{
	return (token_list){ tokens.items + start, end - start };
}
