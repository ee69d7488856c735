/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tokens to a tree. */
#pragma once

#include "translator/syntax/token.h"
#include "translator/syntax/tree.h"

/* Reports a mistake in each definition that has one. The tree is of use only if there was none. */
struct script_file *parse_tokens(struct compilation *compilation, const struct source *source,
				 token_list tokens);

/* Parses statements that the translator wrote itself, into a block. */
struct stmt *parse_generated(struct compilation *compilation, const char *statements);

/* The rules of syntax that the grammar does not express. */
void check_syntax(struct compilation *compilation, const struct script_file *file);
