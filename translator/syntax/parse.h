/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns preprocessed tokens into a tree. */
#pragma once

#include "translator/syntax/token.h"
#include "translator/syntax/tree.h"

/*
 * Parses a file, and reports the first syntax error of each definition. The tree is usable only if
 * there was none.
 */
struct script_file *parse_tokens(struct compilation *compilation, const struct source *source,
				 token_list tokens);

/* Parses statements that the translator wrote itself, into a block. */
struct stmt *parse_generated(struct compilation *compilation, const char *statements);

/* Checks the rules of syntax that the grammar does not express. parse_tokens() calls it. */
void check_syntax(struct compilation *compilation, const struct script_file *file);
