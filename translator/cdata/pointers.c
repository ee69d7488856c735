// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows the types of C pointers through a script's variables, arguments and results. */
#include "lib/dwarf/dwarf_types.h"
#include "translator/cdata/lowering.h"

#include <string.h>

/*
 * Adds what one more value says of a pointer's type. A value with no type, such as 0, says nothing,
 * and two types make it ambiguous. Returns whether `known` changed.
 */
static bool merge(struct c_pointer *known, struct c_pointer other)
{
	if (known->is_ambiguous || !other.target || other.target->kind == CTYPE_VOID)
		return false;
	if (!known->target)
		*known = other;
	else if (other.is_ambiguous || known->in_user != other.in_user ||
		 strcmp(known->target->name, other.target->name) != 0)
		known->is_ambiguous = true;
	else
		return false;
	return true;
}

static struct c_pointer result_of(struct lowering *lowering, const struct function *function)
{
	if (function && function_traits(function) & TRAIT_CURRENT_TASK)
		return (struct c_pointer){ .target = binary_find_type(
						   lowering->compilation->binaries->kernel,
						   "task_struct", NULL) };
	return function ? function->pointer : (struct c_pointer){ 0 };
}

struct c_pointer pointer_of(struct lowering *lowering, struct expr *expr)
{
	struct lowering trial = *lowering;
	struct c_pointer pointer = expr->pointer;

	trial.is_trial = true;
	if (expr->kind == EXPR_VARIABLE)
		return expr->reference.variable->pointer;
	if (expr->kind == EXPR_CALL && !pointer.target)
		return result_of(lowering, expr->call.function);
	if (expr->kind == EXPR_ASSIGN && expr->binary.op == OP_NONE)
		return pointer_of(lowering, expr->binary.right);
	if (expr->kind == EXPR_TERNARY) {
		merge(&pointer, pointer_of(lowering, expr->ternary.then));
		merge(&pointer, pointer_of(lowering, expr->ternary.otherwise));
	}
	trial.at_entry |= expr_is_builtin(expr, BUILTIN_ENTRY);
	if (expr_is_builtin(expr, BUILTIN_ENTRY))
		return pointer_of(&trial, expr->builtin.arguments.items[0]);
	return is_c_data(expr) ? lower_node(&trial, expr)->pointer : pointer;
}

bool follows_pointer(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	const struct expr *base = expr->kind == EXPR_ACCESS ? expr->access.base : NULL;

	return base && base->kind != EXPR_CONTEXT && !expr_is_builtin(base, BUILTIN_CAST) &&
	       !expr_is_builtin(base, BUILTIN_VAR);
}

static void spread_in_expr(struct walker *walker, struct expr **slot)
{
	struct lowering *lowering = (struct lowering *)walker;
	struct expr *expr = *slot;
	const struct function *callee = expr->kind == EXPR_CALL ? expr->call.function : NULL;

	walk_expr_children(walker, expr);
	if (expr->kind == EXPR_ASSIGN && expr->binary.op == OP_NONE &&
	    expr->binary.left->kind == EXPR_VARIABLE)
		lowering->changed |= merge(&expr->binary.left->reference.variable->pointer,
					   pointer_of(lowering, expr->binary.right));
	for (uint32_t i = 0; callee && callee->routine.body && i < callee->parameters.count; i++)
		lowering->changed |= merge(&callee->parameters.items[i]->pointer,
					   pointer_of(lowering, expr->call.arguments.items[i]));
}

static void spread_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct lowering *lowering = (struct lowering *)walker;

	walk_stmt_children(walker, *slot);
	if ((*slot)->kind == STMT_RETURN && (*slot)->operand)
		lowering->changed |=
			merge(&lowering->function->pointer, pointer_of(lowering, (*slot)->operand));
}

/* A global that nothing reads is printed at the end, and in hexadecimal if it holds a pointer. */
static bool needs_pointers(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	if (expr->kind != EXPR_ASSIGN || expr->binary.op != OP_NONE ||
	    expr->binary.left->kind != EXPR_VARIABLE)
		return follows_pointer(expr, NULL);

	const struct variable *variable = expr->binary.left->reference.variable;

	return variable->scope == SCOPE_GLOBAL && !variable->reads &&
	       expr->binary.right->kind != EXPR_NUMBER && expr->binary.right->kind != EXPR_STRING;
}

void infer_pointers(struct compilation *compilation, struct program *program)
{
	bool is_needed = false;

	LIST_FOR_EACH(handler, program->handlers)
		is_needed |= stmt_contains(handler->routine.body, needs_pointers, NULL);
	LIST_FOR_EACH(function, program->functions)
		is_needed |= stmt_contains(function->routine.body, needs_pointers, NULL);
	while (is_needed &&
	       lower_each_routine(compilation, program,
				  (struct walker){ spread_in_expr, spread_in_stmt }, true))
		;
}
