#include "translator/elab/regexes.h"

#include "translator/regex/regex.h"
#include "translator/syntax/walk.h"

#include <string.h>

struct compiler {
	struct walker walker;
	struct compilation *compilation;
	GHashTable *compiled; /* by text */
};

/* Other tools give these a meaning, so they are most likely a mistake. */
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

static void compile_in_expr(struct walker *walker, struct expr **slot)
{
	struct compiler *compiler = (struct compiler *)walker;
	struct expr *expr = *slot;

	walk_expr_children(walker, expr);
	if (!expr_is_match(expr))
		return;

	const struct expr *pattern = expr->binary.right;
	g_autoptr(GError) error = NULL;

	expr->binary.regex =
		g_hash_table_lookup(compiler->compiled, pattern->text) ?:
			regex_compile(compiler->compilation->arena, pattern->text, &error);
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
	struct compiler compiler = { { .on_expr = compile_in_expr }, compilation, compiled };

	program_walk(program, &compiler.walker);
}
