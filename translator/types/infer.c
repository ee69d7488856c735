// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Type inference, by unification over the whole program.
 *
 * A value is a number or a string, and declarations need not say which. Each variable, each key of
 * an array and each function's result has one type for the whole program, so a function is not
 * polymorphic. Each of those gets a cell (cells.h), and each construct gives an equation between
 * cells: `a = b` merges two, and `a + b` fixes both as numbers. Equations can be solved in any
 * order, so one walk is enough. The order decides only where a mismatch is reported.
 *
 * The walk lists each expression with its cell. Only afterwards does settle() copy the solution
 * into the tree. A variable that is still unknown then is an error, and so is a call whose value is
 * used though the function returns none.
 *
 * Two things are fixed beforehand: classify_globals() has marked the aggregates, and cdata/ has
 * replaced C data with loads and calls that have types. What it left unresolved takes any type, so
 * that it causes no error but its own.
 */
#include "translator/types/infer.h"

#include "runtime/common/format.h"
#include "translator/elab/embedded.h"
#include "translator/syntax/walk.h"
#include "translator/types/cells.h"

#include <string.h>

struct typed_expr {
	struct expr *expr;
	struct type_cell *cell;
	bool value_is_used;
};

struct inference {
	struct walker walker;
	struct compilation *compilation;
	struct arena *arena; /* for the cells, which last only as long as the pass */
	GHashTable *cells; /* by variable, key or function */
	LIST(struct typed_expr) exprs;
	struct function *function;
};

static struct type_cell *infer(struct inference *inference, struct expr *expr, bool value_is_used);

/* Returns the cell of a variable, a key or a function, which starts with the declared type. */
static struct type_cell *cell_of(struct inference *inference, const void *owner,
				 enum value_type declared, struct location at)
{
	struct type_cell *cell = g_hash_table_lookup(inference->cells, owner);

	if (!cell) {
		cell = cell_create(inference->arena, declared, at);
		g_hash_table_insert(inference->cells, (void *)owner, cell);
	}
	return cell;
}

static struct type_cell *variable_cell(struct inference *inference, const struct variable *variable)
{
	return cell_of(inference, variable, variable->type, variable->at);
}

static struct type_cell *result_cell(struct inference *inference, const struct function *function)
{
	return cell_of(inference, function, function->type, function->at);
}

static struct type_cell *new_cell(struct inference *inference, enum value_type type,
				  const struct expr *expr)
{
	return cell_create(inference->arena, type, expr->at);
}

static void unify_with(struct inference *inference, struct expr *expr, struct type_cell *wanted,
		       const char *holder)
{
	cell_unify(inference->compilation, expr, infer(inference, expr, true), wanted, holder);
}

/* Demands a type of an expression, which may be NULL. */
static void require(struct inference *inference, struct expr *expr, enum value_type type)
{
	if (expr)
		unify_with(inference, expr, new_cell(inference, type, expr), NULL);
}

static struct type_cell *key_cell(struct inference *inference, const struct variable *array,
				  uint32_t index)
{
	return cell_of(inference, &array->key_types[index], array->key_types[index], array->at);
}

/* Returns the type of an element of `base`, which is an array or a histogram. */
static struct type_cell *infer_keys(struct inference *inference, struct expr *base, expr_list keys)
{
	const struct variable *array =
		base->kind == EXPR_VARIABLE ? base->reference.variable : NULL;

	for (uint32_t i = 0; i < keys.count; i++) {
		if (!array)
			require(inference, keys.items[i], TYPE_NUMBER);
		else if (keys.items[i]->kind != EXPR_WILDCARD)
			unify_with(inference, keys.items[i], key_cell(inference, array, i),
				   arena_printf(inference->arena, "key %u of '%.80s'", i + 1,
						array->name));
	}
	return infer(inference, base, true);
}

static struct type_cell *infer_embedded(struct inference *inference, struct expr *code)
{
	walk_expr_children(&inference->walker, code);
	if (code->embedded.is_body)
		return result_cell(inference, inference->function);
	return new_cell(inference, embedded_is_marked(code, "string") ? TYPE_STRING : TYPE_NUMBER,
			code);
}

static struct type_cell *infer_binary(struct inference *inference, struct expr *expr)
{
	const enum value_type type =
		expr->binary.op == OP_CONCATENATE || expr->binary.op == OP_OTHERWISE ? TYPE_STRING :
										       TYPE_NUMBER;
	struct expr *left = expr->binary.left;

	if (expr->binary.op == OP_NONE) {
		struct type_cell *target = infer(inference, left, true);

		unify_with(inference, expr->binary.right, target,
			   arena_printf(inference->arena,
					left->kind == EXPR_VARIABLE ? "'%.80s'" :
								      "an element of '%.80s'",
					expr_base_variable(left)->reference.name));
		return target;
	}
	if (expr->binary.op == OP_ACCUMULATE) {
		infer(inference, left, true);
		require(inference, expr->binary.right, TYPE_NUMBER);
	} else if (expr_is_match(expr)) {
		require(inference, left, TYPE_STRING);
	} else if (operations[expr->binary.op].precedence == PRECEDENCE_COMPARISON) {
		unify_with(inference, expr->binary.right, infer(inference, left, true),
			   "what it is compared with");
	} else {
		require(inference, left, type);
		require(inference, expr->binary.right, type);
	}
	return new_cell(inference, type, expr);
}

static struct type_cell *infer_ternary(struct inference *inference, struct expr *expr,
				       bool value_is_used)
{
	struct expr *otherwise = expr->ternary.otherwise;

	require(inference, expr->ternary.condition, TYPE_NUMBER);

	struct type_cell *cell = infer(inference, expr->ternary.then, value_is_used);

	cell_unify(inference->compilation, otherwise, infer(inference, otherwise, value_is_used),
		   cell, "the other choice");
	return cell;
}

/* The tapset's __number_or_text(NUMBER, TEXT) is whichever argument the script has a use for. */
static bool is_number_or_text(const struct expr *expr)
{
	return expr->kind == EXPR_CALL && expr->call.function &&
	       location_is_from(expr->call.function->at, SOURCE_SPILE) &&
	       !strcmp(expr->call.name, "__number_or_text");
}

static struct type_cell *infer_call(struct inference *inference, struct expr *call)
{
	const struct function *function = call->call.function;

	for (uint32_t i = 0; i < call->call.arguments.count; i++) {
		struct expr *argument = call->call.arguments.items[i];
		const struct variable *parameter = function ? function->parameters.items[i] : NULL;

		if (parameter)
			unify_with(inference, argument, variable_cell(inference, parameter),
				   arena_printf(inference->arena,
						"the parameter '%.80s' of %.80s()", parameter->name,
						function->name));
		else
			infer(inference, argument, true);
	}
	/*
	 * A script's function can get its result's type from how it is used, but an intrinsic that
	 * returns nothing cannot.
	 */
	if (!function || (function->intrinsic && function->type == TYPE_UNKNOWN) ||
	    is_number_or_text(call))
		return new_cell(inference, TYPE_UNKNOWN, call);
	return result_cell(inference, function);
}

static void require_next(struct inference *inference, expr_list arguments, uint32_t *used,
			 enum value_type type)
{
	if (*used < arguments.count)
		require(inference, arguments.items[*used], type);
	++*used;
}

static void infer_formatted(struct inference *inference, struct expr *expr)
{
	const expr_list arguments = expr->print.arguments;
	struct spile_format_piece piece;
	uint32_t used = 0;

	for (const char *rest = expr->print.text; *rest;) {
		rest = spile_format_next(rest, &piece);
		if (piece.text)
			continue;
		if (piece.conversion.width == SPILE_FORMAT_FROM_ARGUMENT)
			require_next(inference, arguments, &used, TYPE_NUMBER);
		if (piece.conversion.precision == SPILE_FORMAT_FROM_ARGUMENT)
			require_next(inference, arguments, &used, TYPE_NUMBER);
		require_next(inference, arguments, &used,
			     piece.conversion.letter == 's' ? TYPE_STRING : TYPE_NUMBER);
	}
	if (used != arguments.count)
		semantic_error(inference->compilation, expr->at,
			       "the format takes %u argument%s, but %u %s given", used,
			       used == 1 ? "" : "s", arguments.count,
			       arguments.count == 1 ? "is" : "are");
}

static struct type_cell *infer_print(struct inference *inference, struct expr *expr)
{
	if (expr->print.style->has_format)
		infer_formatted(inference, expr);
	else
		LIST_FOR_EACH(argument, expr->print.arguments)
			infer(inference, argument, true);
	return new_cell(inference, expr->print.style->to_string ? TYPE_STRING : TYPE_NUMBER, expr);
}

static struct type_cell *infer_kind(struct inference *inference, struct expr *expr,
				    bool value_is_used)
{
	switch (expr->kind) {
	case EXPR_NUMBER:
	case EXPR_STRING:
		return new_cell(inference, expr->type, expr);
	case EXPR_VARIABLE:
		return variable_cell(inference, expr->reference.variable);
	case EXPR_UNARY:
	case EXPR_STEP:
		require(inference, expr->unary.operand, TYPE_NUMBER);
		return new_cell(inference, TYPE_NUMBER, expr);
	case EXPR_LOAD:
		require(inference, expr->load.address, TYPE_NUMBER);
		return new_cell(inference, TYPE_NUMBER, expr);
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		return infer_binary(inference, expr);
	case EXPR_TERNARY:
		return infer_ternary(inference, expr, value_is_used);
	case EXPR_CALL:
		return infer_call(inference, expr);
	case EXPR_PRINT:
		return infer_print(inference, expr);
	case EXPR_ELEMENT:
		return infer_keys(inference, expr->element.base, expr->element.keys);
	case EXPR_MEMBERSHIP:
		infer_keys(inference, expr->element.base, expr->element.keys);
		return new_cell(inference, TYPE_NUMBER, expr);
	case EXPR_BUILTIN:
		infer(inference, expr->builtin.arguments.items[0], true);
		for (uint32_t i = 1; i < expr->builtin.arguments.count; i++)
			require(inference, expr->builtin.arguments.items[i], TYPE_NUMBER);
		return new_cell(inference, TYPE_NUMBER, expr);
	case EXPR_EMBEDDED:
		return infer_embedded(inference, expr);
	case EXPR_UNRESOLVED:
		return cell_of(inference, expr, TYPE_UNKNOWN, expr->at);
	default:
		g_assert_not_reached(); /* the other kinds have been refused or lowered */
	}
}

static struct type_cell *infer(struct inference *inference, struct expr *expr, bool value_is_used)
{
	struct type_cell *cell = infer_kind(inference, expr, value_is_used);

	LIST_APPEND(inference->arena, inference->exprs,
		    ((struct typed_expr){ expr, cell, value_is_used }));
	return cell;
}

/* The walker comes here for the expressions that infer_stmt() has no rule for. */
static void infer_discarded(struct walker *walker, struct expr **slot)
{
	infer((struct inference *)walker, *slot, false);
}

static void infer_stmt(struct walker *walker, struct stmt **slot)
{
	struct inference *inference = (struct inference *)walker;
	struct stmt *stmt = *slot;

	switch (stmt->kind) {
	case STMT_IF:
		require(inference, stmt->branch.condition, TYPE_NUMBER);
		walk_stmt(walker, &stmt->branch.then);
		walk_stmt(walker, &stmt->branch.otherwise);
		break;
	case STMT_FOR:
		walk_expr(walker, &stmt->loop.start);
		require(inference, stmt->loop.condition, TYPE_NUMBER);
		walk_expr(walker, &stmt->loop.step);
		walk_stmt(walker, &stmt->loop.body);
		break;
	case STMT_FOREACH: {
		struct type_cell *element = infer_keys(inference, stmt->each.base, stmt->each.keys);

		infer_keys(inference, stmt->each.base, stmt->each.slice);
		if (stmt->each.value)
			unify_with(inference, stmt->each.value, element, "an element");
		require(inference, stmt->each.limit, TYPE_NUMBER);
		walk_stmt(walker, &stmt->each.body);
		break;
	}
	case STMT_TRY:
		walk_stmt(walker, &stmt->attempt.body);
		require(inference, stmt->attempt.message, TYPE_STRING);
		walk_stmt(walker, &stmt->attempt.handler);
		break;
	case STMT_RETURN:
		if (stmt->operand)
			unify_with(inference, stmt->operand,
				   result_cell(inference, inference->function),
				   arena_printf(inference->arena, "the result of %.80s()",
						inference->function->name));
		break;
	default:
		walk_stmt_children(walker, stmt);
	}
}

/* `next` hands the same arguments on, and returns what comes back. */
static void match_fallback(struct inference *inference, const struct function *function)
{
	const struct function *fallback = function->fallback;
	struct expr *name = expr_variable(inference->arena, function->at, function->name);

	cell_unify(inference->compilation, name, result_cell(inference, function),
		   result_cell(inference, fallback), "the next overload");
	for (uint32_t i = 0; i < function->parameters.count; i++) {
		const struct variable *parameter = function->parameters.items[i];

		name = expr_variable(inference->arena, parameter->at, parameter->name);
		cell_unify(inference->compilation, name, variable_cell(inference, parameter),
			   variable_cell(inference, fallback->parameters.items[i]),
			   "the next overload's");
	}
}

/* An unresolved expression that nothing gave a type is taken for a number, as most C data is. */
static void settle_unresolved(struct inference *inference)
{
	LIST_FOR_EACH(typed, inference->exprs)
		if (typed.expr->kind == EXPR_UNRESOLVED &&
		    cell_root(typed.cell)->type == TYPE_UNKNOWN)
			cell_root(typed.cell)->type = TYPE_NUMBER;
}

/* Replaces each __number_or_text() by its text if a string is wanted, and else by its number. */
static void choose_number_or_text(struct inference *inference)
{
	LIST_FOR_EACH(typed, inference->exprs) {
		struct type_cell *root = cell_root(typed.cell);

		if (!is_number_or_text(typed.expr))
			continue;
		if (root->type == TYPE_UNKNOWN)
			root->type = TYPE_NUMBER;
		*typed.expr = *typed.expr->call.arguments.items[root->type == TYPE_STRING];
	}
}

static void settle_keys(struct inference *inference, struct variable *array, bool report)
{
	for (uint32_t i = 0; i < array->key_count; i++) {
		array->key_types[i] = cell_root(key_cell(inference, array, i))->type;
		if (report && array->key_types[i] == TYPE_UNKNOWN)
			semantic_error(
				inference->compilation, array->at,
				"nothing tells whether key %u of '%s' is a number or a string",
				i + 1, array->name);
	}
}

/*
 * Copies the solution into the tree, and reports what is still unknown. After another error it
 * reports nothing, since an unknown type is then most likely a consequence.
 */
static void settle(struct inference *inference, struct program *program)
{
	struct compilation *compilation = inference->compilation;
	const bool report = !compilation->diagnostics.error_count;

	LIST_FOR_EACH(typed, inference->exprs) {
		struct expr *expr = typed.expr;

		expr->type = cell_root(typed.cell)->type;
		if (expr->kind == EXPR_VARIABLE) {
			expr->reference.variable->type = expr->type;
			settle_keys(inference, expr->reference.variable, report);
		}
		if (!report || expr->type != TYPE_UNKNOWN)
			continue;
		if (expr->kind == EXPR_VARIABLE)
			semantic_error(compilation, expr->reference.variable->at,
				       "nothing tells whether %s'%s' is a number or a string",
				       expr->reference.variable->key_count ? "an element of " : "",
				       expr->reference.name);
		else if (expr->kind == EXPR_CALL && typed.value_is_used)
			semantic_error(compilation, expr->at, "%s() returns no value",
				       expr->call.name);
	}
	LIST_FOR_EACH(function, program->functions) {
		function->type = cell_root(result_cell(inference, function))->type;
		LIST_FOR_EACH(parameter, function->parameters)
			parameter->type = cell_root(variable_cell(inference, parameter))->type;
	}
}

void infer_types(struct compilation *compilation, struct program *program)
{
	g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL);
	struct inference inference = {
		.walker = { infer_discarded, infer_stmt },
		.compilation = compilation,
		.arena = arena_create(),
		.cells = cells,
	};

	/* Callees come first, so that a mismatch is reported at the call that makes it. */
	LIST_FOR_EACH(function, program->functions) {
		inference.function = function;
		walk_stmt(&inference.walker, &function->routine.body);
		if (function->fallback)
			match_fallback(&inference, function);
	}
	LIST_FOR_EACH(handler, program->handlers)
		walk_stmt(&inference.walker, &handler->routine.body);
	choose_number_or_text(&inference);
	settle_unresolved(&inference);
	settle(&inference, program);
	arena_destroy(inference.arena);
}
