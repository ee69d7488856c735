#include "translator/elab/unresolved.h"

#include "translator/elab/casts.h"
#include "translator/syntax/walk.h"

struct rewriter {
	struct walker walker;
	struct compilation *compilation;
};

static bool is_unresolved(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr->kind == EXPR_UNRESOLVED;
}

static void decide_in_expr(struct walker *walker, struct expr **slot)
{
	struct compilation *compilation = ((struct rewriter *)walker)->compilation;

	walk_expr_children(walker, *slot);
	if (!expr_is_builtin(*slot, BUILTIN_DEFINED))
		return;

	struct expr *operand = (*slot)->builtin.arguments.items[0];

	lower_casts_in(compilation, &operand);
	*slot = expr_number(compilation->arena, (*slot)->at,
			    !expr_contains(operand, is_unresolved, NULL));
	(*slot)->decides_early = true;
}

void decide_defined(struct compilation *compilation, struct program *program)
{
	struct rewriter rewriter = { { .on_expr = decide_in_expr }, compilation };

	program_walk(program, &rewriter.walker);
}

static void report_in_expr(struct walker *walker, struct expr **slot)
{
	struct compilation *compilation = ((struct rewriter *)walker)->compilation;
	const struct expr *expr = *slot;

	if (expr->kind != EXPR_UNRESOLVED) {
		walk_expr_children(walker, *slot);
	} else if (compilation->options->skip_bad_variables) {
		semantic_warning(compilation, expr->problem->at, "%s; it reads as 0",
				 expr->problem->message);
		*slot = expr->type == TYPE_STRING ?
				expr_text(compilation->arena, EXPR_STRING, expr->at, "") :
				expr_number(compilation->arena, expr->at, 0);
	} else {
		diagnostics_add(&compilation->diagnostics, expr->problem);
	}
}

void report_unresolved(struct compilation *compilation, struct program *program)
{
	struct rewriter rewriter = { { .on_expr = report_in_expr }, compilation };

	program_walk(program, &rewriter.walker);
}
