/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints trees as script text that parses to the same trees. */
#pragma once

#include "translator/syntax/tree.h"

/* Adds parentheses if the expression binds more loosely than `context`. */
void print_expr(GString *out, const struct expr *expr, enum precedence context);
void print_expr_list(GString *out, expr_list list);
/* Prints a string as a literal that means the same in a script and in C. */
void print_string_literal(GString *out, const char *text);

/* These give a probe point without its "?", "!" and condition. */
void print_point_name(GString *out, const struct probe_point *point);
const char *point_name(struct arena *arena, const struct probe_point *point);

void print_points(GString *out, point_list points);

/* `depth` is the indentation of the closing brace, in tabs. */
void print_block(GString *out, const struct stmt *block, uint32_t depth);
void print_global(GString *out, const struct variable *global);
/* Prints a function's declaration up to its body. */
void print_function_head(GString *out, const struct function *function);
void print_function(GString *out, const struct function *function);
void print_file(GString *out, const struct script_file *file);

/* The type's name in listings: "long", "string", "stats" or "unknown". */
const char *type_keyword(enum value_type type);
/* Returns a name such as "process.function.return", to be freed. */
char *point_name_without_arguments(const struct probe_point *point);
