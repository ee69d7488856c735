// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/types/cells.h"

struct type_cell *cell_create(struct arena *arena, enum value_type type, struct location at)
{
	const struct type_cell cell = { .type = type, .settled_at = at };

	return arena_copy(arena, &cell, sizeof(cell));
}

struct type_cell *cell_root(struct type_cell *cell)
{
	for (; cell->parent; cell = cell->parent)
		cell->parent = cell->parent->parent ?: cell->parent;
	return cell;
}

static const char *noun_for(enum value_type type)
{
	return type == TYPE_NUMBER ? "a number" : type == TYPE_STRING ? "a string" : "an aggregate";
}

static const char *subject_for(struct arena *arena, const struct expr *expr)
{
	if (expr->kind == EXPR_VARIABLE)
		return arena_printf(arena, "'%s' is", expr->reference.name);
	if (expr_base_variable(expr))
		return arena_printf(arena, "an element of '%s' is",
				    expr_base_variable(expr)->reference.name);
	if (expr->kind == EXPR_CALL)
		return arena_printf(arena, "%s() returns", expr->call.name);
	return "this is";
}

static void report_mismatch(struct compilation *compilation, const struct expr *expr,
			    const struct type_cell *given, const struct type_cell *wanted,
			    const char *holder)
{
	struct arena *arena = compilation->arena;
	const char *need = holder ?
				   arena_printf(arena, "%s is %s", holder, noun_for(wanted->type)) :
				   arena_printf(arena, "%s is needed here", noun_for(wanted->type));
	struct diagnostic *error =
		semantic_error(compilation, expr->at, "type mismatch: %s %s, but %s",
			       subject_for(arena, expr), noun_for(given->type), need);
	const struct type_cell *inferred = expr->kind == EXPR_VARIABLE || !holder ? given : wanted;

	if (inferred->settled_at.source && !location_is_from(inferred->settled_at, SOURCE_SPILE) &&
	    (inferred->settled_at.source != expr->at.source ||
	     inferred->settled_at.offset != expr->at.offset)) {
		error->related_at = inferred->settled_at;
		error->related_message =
			arena_printf(arena, "it became %s here", noun_for(inferred->type));
	}
}

void cell_unify(struct compilation *compilation, const struct expr *expr, struct type_cell *given,
		struct type_cell *wanted, const char *holder)
{
	given = cell_root(given);
	wanted = cell_root(wanted);
	if (given == wanted)
		return;
	if (given->type == TYPE_UNKNOWN && wanted->type == TYPE_UNKNOWN) {
		given->parent = wanted;
	} else if (given->type == TYPE_UNKNOWN) {
		*given = (struct type_cell){ .type = wanted->type, .settled_at = expr->at };
	} else if (wanted->type == TYPE_UNKNOWN) {
		*wanted = (struct type_cell){ .type = given->type, .settled_at = expr->at };
	} else if (given->type != wanted->type) {
		report_mismatch(compilation, expr, given, wanted, holder);
	}
}
