// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/foresight.h"

#include "translator/analysis/effects.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/walk.h"

#include <string.h>

/* A foreseen value is evaluated a second time where the script has it, so it must be cheap. */
enum {
	MOST_NODES = 48,
	MOST_STATEMENTS = 24, /* of a function that it calls */
};

static const uint32_t unforeseeable_traits = TRAIT_VARIES | TRAIT_SLOW | TRAIT_READS_MATCH |
					     TRAIT_STACK | TRAIT_USER_STACK | TRAIT_STACK_TABLE;

/* Whether the node, apart from its operands, could give another value later, or costs too much. */
static bool is_unforeseeable(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	if (expr->kind == EXPR_VARIABLE)
		return expr->reference.variable->sharing.is_changed;
	if (expr->kind == EXPR_CALL)
		return !expr->call.function->routine.is_foreseeable;
	return node_has_lasting_effect(expr) || expr_is_match(expr) || expr_is_slice(expr) ||
	       expr->kind == EXPR_BUILTIN;
}

/* The program's functions are in an order that has callees first. */
void find_foreseeable_functions(struct program *program)
{
	LIST_FOR_EACH(function, program->functions) {
		struct routine *routine = &function->routine;
		const struct effects *effects = &routine->effects;

		routine->is_foreseeable =
			!effects->lasts && !effects->loops && !effects->recurses &&
			effects->statements <= MOST_STATEMENTS && !function->fallback &&
			!(function_traits(function) & unforeseeable_traits) &&
			!stmt_contains(routine->body, is_unforeseeable, NULL);
	}
}

struct substitution {
	struct walker walker;
	const struct known_values *known;
	bool has_failed;
};

/* Returns what stands for the variable at the lock point, or NULL. */
static struct expr *value_of(const struct known_values *known, struct expr *reference)
{
	const struct variable *variable = reference->reference.variable;
	void *value;

	if (g_hash_table_lookup_extended(known->by_variable, variable, NULL, &value))
		return value;
	return variable->scope == SCOPE_GLOBAL || known->is_in_handler ? reference : NULL;
}

static void substitute(struct walker *walker, struct expr **slot)
{
	struct substitution *substitution = (struct substitution *)walker;

	if (expr_target(*slot) || is_unforeseeable(*slot, NULL)) {
		substitution->has_failed = true;
	} else if ((*slot)->kind == EXPR_VARIABLE) {
		*slot = value_of(substitution->known, *slot);
		substitution->has_failed |= !*slot;
	} else {
		walk_expr_children(walker, *slot);
	}
}

struct expr *foresee(const struct known_values *known, struct expr *expr)
{
	struct substitution substitution = { { .on_expr = substitute }, known, false };

	if (expr_node_count(expr) > MOST_NODES)
		return NULL;
	expr = expr_clone(known->arena, expr);
	walk_expr(&substitution.walker, &expr);
	return substitution.has_failed || expr_node_count(expr) > MOST_NODES ? NULL : expr;
}

bool value_is_private(const struct expr *value)
{
	const struct function *function =
		value && value->kind == EXPR_CALL ? value->call.function : NULL;

	return function && location_is_from(function->at, SOURCE_SPILE) &&
	       (!strcmp(function->name, "tid") || !strcmp(function->name, "cpu"));
}
