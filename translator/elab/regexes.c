// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/regexes.h"

#include "translator/driver/size_limits.h"
#include "translator/regex/regex.h"
#include "translator/syntax/walk.h"

#include <string.h>

/*
 * A DFA only makes a match quicker, so patterns do without one once this much has been spent on
 * them.
 */
enum {
	MOST_TABLE_WORK = 30000000
};

struct compiler {
	struct walker walker;
	struct compilation *compilation;
	GHashTable *compiled; /* by text */
	uint64_t table_work;
};

/* Other dialects give escapes such as \d a meaning, so here they are most likely a mistake. */
static void warn_of_escapes(struct compilation *compilation, const struct expr *pattern)
{
	for (const char *at = pattern->text; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (g_ascii_isalnum(at[1]))
			semantic_warning(compilation, pattern->at,
					 "in a regular expression, '\\%c' is just '%c'", at[1],
					 at[1])
				->hint =
				"there are no back-references, and classes are written as in [[:digit:]]";
}

static const struct regex *compile(struct compiler *compiler, const struct expr *pattern,
				   GError **error)
{
	struct compilation *compilation = compiler->compilation;
	struct regex *regex = regex_compile_steps(compilation->arena, pattern->text, error);

	if (regex && size_limits_admit(compilation, pattern->at, regex->tables.step_count) &&
	    compiler->table_work < MOST_TABLE_WORK)
		compiler->table_work += regex_add_table(compilation->arena, regex);
	return regex;
}

static void compile_in_expr(struct walker *walker, struct expr **slot)
{
	struct compiler *compiler = (struct compiler *)walker;
	struct expr *expr = *slot;

	walk_expr_children(walker, expr);
	if (!expr_is_match(expr) || compiler->compilation->is_too_large)
		return;

	const struct expr *pattern = expr->binary.right;
	g_autoptr(GError) error = NULL;

	expr->binary.regex = g_hash_table_lookup(compiler->compiled, pattern->text) ?:
				     compile(compiler, pattern, &error);
	warn_of_escapes(compiler->compilation, pattern);
	if (error)
		semantic_error(compiler->compilation, pattern->at,
			       "this regular expression is invalid: %s", error->message);
	else
		g_hash_table_insert(compiler->compiled, (char *)pattern->text,
				    (void *)expr->binary.regex);
}

void compile_regexes(struct compilation *compilation, struct program *program)
{
	g_autoptr(GHashTable) compiled = g_hash_table_new(g_str_hash, g_str_equal);
	struct compiler compiler = { { .on_expr = compile_in_expr }, compilation, compiled, 0 };

	program_walk(program, &compiler.walker);
}
