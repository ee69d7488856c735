// SPDX-License-Identifier: GPL-2.0-or-later
/* Expressions. emitter.h says how one is split into statements and a value. */
#include "translator/emit/emitter.h"
#include "translator/syntax/walk.h"

#include <string.h>

enum {
	LONGEST_C_EXPRESSION = 400
};

const char *c_variable(struct emitter *emitter, const struct variable *variable)
{
	const char *name = c_name(emitter->module, variable,
				  variable->scope == SCOPE_GLOBAL ? "g" : "l", variable->name);

	if (variable->scope == SCOPE_GLOBAL && variable->type == TYPE_STRING)
		return c_text(emitter, "&%s.string", name);
	return name;
}

static bool writes_variables(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr_target(expr) || (expr->kind == EXPR_EMBEDDED && expr->embedded.writes.count) ||
	       (expr->kind == EXPR_CALL && expr->call.function->routine.effects.writes_globals);
}

/* Returns a value that later code cannot change. A literal and a computed string are so already. */
static const char *copy_of(struct emitter *emitter, const struct expr *expr, const char *value)
{
	if (expr->kind == EXPR_NUMBER || expr->kind == EXPR_STRING || expr->kind == EXPR_WILDCARD)
		return value;
	if (expr->type == TYPE_NUMBER)
		return new_number(emitter, value);
	if (expr->kind != EXPR_VARIABLE && expr->kind != EXPR_ASSIGN && expr->kind != EXPR_ELEMENT)
		return value;

	const char *copy = new_string(emitter);

	emit_line(emitter, "spile_string_copy(%s, %s);", copy, value);
	return copy;
}

const char **emit_operands(struct emitter *emitter, expr_list operands, bool globals_may_change)
{
	const char **values = arena_alloc(emitter->arena, operands.count * sizeof(*values));
	uint32_t last_writer = 0;

	for (uint32_t i = 1; i < operands.count; i++)
		if (expr_contains(operands.items[i], writes_variables, NULL))
			last_writer = i;
	for (uint32_t i = 0; i < operands.count; i++) {
		struct expr *operand = operands.items[i];
		const bool is_local = operand->kind == EXPR_VARIABLE &&
				      operand->reference.variable->scope != SCOPE_GLOBAL;

		values[i] = emit_value(emitter, operand);
		if (i < last_writer || (globals_may_change && !is_local))
			values[i] = copy_of(emitter, operand, values[i]);
	}
	return values;
}

const char **emit_copied_operands(struct emitter *emitter, expr_list operands)
{
	const char **values = arena_alloc(emitter->arena, operands.count * sizeof(*values));

	for (uint32_t i = 0; i < operands.count; i++)
		values[i] =
			copy_of(emitter, operands.items[i], emit_value(emitter, operands.items[i]));
	return values;
}

const char *emit_right_operand(struct emitter *emitter, const struct expr *expr, const char *value)
{
	const struct expr *right = expr->binary.right;

	if ((expr->binary.op != OP_DIVIDE && expr->binary.op != OP_REMAINDER) ||
	    (right->kind == EXPR_NUMBER && right->number))
		return value;
	value = new_number(emitter, value);
	emit_failure(emitter, expr->at, c_text(emitter, "!%s", value),
		     "spile_fail(c, \"division by 0\")");
	return value;
}

const char *c_arithmetic(struct emitter *emitter, enum operation op, const char *left,
			 const char *right)
{
	switch (op) {
	case OP_SHIFT_LEFT:
		return c_text(emitter, "(int64_t)((uint64_t)%s << (%s & 63))", left, right);
	case OP_SHIFT_RIGHT:
		return c_text(emitter, "((int64_t)%s >> (%s & 63))", left, right);
	case OP_SHIFT_RIGHT_LOGICAL:
		return c_text(emitter, "(int64_t)((uint64_t)%s >> (%s & 63))", left, right);
	case OP_DIVIDE:
	case OP_REMAINDER:
		return c_text(emitter, "spile_%s(%s, %s)", op == OP_DIVIDE ? "divide" : "remainder",
			      left, right);
	default:
		/* The kernel is built so that signed arithmetic wraps. */
		return c_text(emitter, "(int64_t)(%s %s %s)", left, operations[op].spelling, right);
	}
}

/*
 * Each operator copies its operands' text, so a long chain of them would take quadratic time. A
 * long value is therefore put in a temporary.
 */
static const char *shortened(struct emitter *emitter, const char *number)
{
	return strlen(number) > LONGEST_C_EXPRESSION ? new_number(emitter, number) : number;
}

static const char *emit_logical(struct emitter *emitter, struct expr *expr)
{
	const char *result = new_number(
		emitter, c_text(emitter, "%s != 0", emit_value(emitter, expr->binary.left)));
	const uint64_t work_at_check = emitter->work_at_check;

	emit_line(emitter, "if (%s%s) {", expr->binary.op == OP_OR ? "!" : "", result);
	emit_line(emitter, "%s = %s != 0;", result, emit_value(emitter, expr->binary.right));
	emit_line(emitter, "}");
	emitter->work_at_check = work_at_check;
	return result;
}

static const char *emit_binary(struct emitter *emitter, struct expr *expr)
{
	const enum operation op = expr->binary.op;
	struct expr *pair[] = { expr->binary.left, expr->binary.right };

	if (op == OP_AND || op == OP_OR)
		return emit_logical(emitter, expr);
	if (expr_is_match(expr))
		return emit_match(emitter, expr);

	const uint32_t frame_top = emitter->frame_top;
	const char **values = emit_operands(emitter, (expr_list){ pair, 2 }, false);

	if (pair[0]->type == TYPE_NUMBER)
		return c_arithmetic(emitter, op, values[0],
				    emit_right_operand(emitter, expr, values[1]));
	emitter->frame_top = frame_top;
	if ((op == OP_EQUAL || op == OP_NOT_EQUAL) && pair[1]->kind == EXPR_STRING &&
	    !*pair[1]->text)
		return new_number(emitter, c_text(emitter, "(%s)->length %s 0", values[0],
						  operations[op].spelling));
	if (op == OP_EQUAL || op == OP_NOT_EQUAL)
		return new_number(emitter, c_text(emitter, "%sspile_string_equal(%s, %s)",
						  op == OP_EQUAL ? "" : "!", values[0], values[1]));
	return new_number(emitter, c_text(emitter, "spile_string_compare(%s, %s) %s 0", values[0],
					  values[1], operations[op].spelling));
}

/* `result` is a number variable, a string, or NULL where the value is not wanted. */
static void emit_ternary_branch(struct emitter *emitter, struct expr *expr, const char *result)
{
	const uint64_t work_at_check = emitter->work_at_check;

	if (!result)
		emit_discarded(emitter, expr);
	else if (expr->type == TYPE_STRING)
		emit_string_into(emitter, expr, result);
	else
		emit_line(emitter, "%s = %s;", result, emit_value(emitter, expr));
	emitter->work_at_check = work_at_check;
}

static const char *emit_ternary(struct emitter *emitter, struct expr *expr, const char *result)
{
	emit_line(emitter, "if (%s) {", emit_value(emitter, expr->ternary.condition));
	emit_ternary_branch(emitter, expr->ternary.then, result);
	emit_line(emitter, "} else {");
	emit_ternary_branch(emitter, expr->ternary.otherwise, result);
	emit_line(emitter, "}");
	return result;
}

static const char *emit_load(struct emitter *emitter, struct expr *expr)
{
	const char *address = new_number(emitter, emit_value(emitter, expr->load.address));
	const char *word;

	if (expr->load.cannot_fault) {
		word = new_number(emitter, c_text(emitter, "*(const volatile uint%u_t *)%s",
						  8U * expr->load.size, address));
	} else if (expr->load.in_user_space) {
		word = new_number(emitter, c_text(emitter, "spile_user_number(c, %s, %u)", address,
						  expr->load.size));
		if (emitter->module->compilation->options->skip_bad_variables)
			emit_line(emitter,
				  "if (spile_unwinding(c) && spile_catch(c, NULL)) %s = 0;", word);
		else
			emit_failure(emitter, expr->at, "spile_unwinding(c)", NULL);
	} else {
		word = new_number(emitter, "0");

		const char *faults = c_text(emitter, "!spile_load(%s, %u, (uint64_t *)&%s)",
					    address, expr->load.size, word);

		if (emitter->module->compilation->options->skip_bad_variables)
			emit_line(emitter, "if (%s) %s = 0;", faults, word);
		else
			emit_failure(emitter, expr->at, faults,
				     c_text(emitter, "spile_fail_to_read(c, %s)", address));
	}
	return c_text(emitter, "spile_bits(%s, %u, %u, %s)", word, expr->load.first_bit,
		      expr->load.bit_count, expr->load.is_signed ? "true" : "false");
}

static const char *emit_call_expr(struct emitter *emitter, struct expr *expr, const char *target)
{
	const struct function *function = expr->call.function;
	const uint32_t frame_top = emitter->frame_top;
	const char **arguments = emit_operands(emitter, expr->call.arguments,
					       function->routine.effects.writes_globals);
	const char *result = emit_memoized_call(emitter, function, arguments, target, expr->at);

	emitter->frame_top = frame_top;
	if (target && function->type != TYPE_STRING)
		emit_line(emitter, "spile_string_end_at(%s, 0);", target);
	return result ?: c_number(emitter->arena, 0);
}

typedef void string_emitter(struct emitter *emitter, struct expr *expr, const char *target);

/*
 * OP_OTHERWISE: emits the left operand and, if that fails, the right one in its place. `emit` puts
 * either into `target`.
 */
static void emit_otherwise(struct emitter *emitter, struct expr *expr, const char *target,
			   string_emitter *emit)
{
	const char *outer = emitter->on_failure;
	const char *label = c_text(emitter, "otherwise%u", emitter->next_id++);
	const size_t start = emitter->code->len;

	emitter->on_failure = label;
	emit(emitter, expr->binary.left, target);
	emitter->on_failure = outer;
	/* If the left operand cannot fail, as when it is in a register, nothing jumps here. */
	if (!emitted_jump_to(emitter, start, label))
		return;
	emit_line(emitter, "if (0) {");
	emit_line(emitter, "%s: spile_catch(c, NULL);", label);
	emit(emitter, expr->binary.right, target);
	emit_line(emitter, "}");
}

/*
 * Appends a string to `target`, which stays as it was if the expression fails. A sprintf is written
 * straight to the target's end, which halves the code of $$vars and the like. A metered routine
 * makes the string apart first, since work is charged by the length of each string that is made.
 */
static void emit_appended(struct emitter *emitter, struct expr *expr, const char *target)
{
	if (!emitter->is_metered && expr->kind == EXPR_BINARY && expr->binary.op == OP_OTHERWISE)
		emit_otherwise(emitter, expr, target, emit_appended);
	else if (!emitter->is_metered && expr->kind == EXPR_PRINT && !prints_histogram(expr))
		emit_sprint_appended(emitter, expr, target);
	else
		emit_line(emitter, "spile_append(c, %s, %s);", target, emit_value(emitter, expr));
}

/* Whether the expression is a string that is stored nowhere yet, and so needs room in the frame. */
static bool is_computed_string(const struct expr *expr)
{
	return expr->type == TYPE_STRING && expr->kind != EXPR_STRING &&
	       expr->kind != EXPR_VARIABLE && expr->kind != EXPR_ASSIGN &&
	       expr->kind != EXPR_ELEMENT && expr->kind != EXPR_WILDCARD;
}

void emit_string_into(struct emitter *emitter, struct expr *expr, const char *target)
{
	const uint32_t frame_top = emitter->frame_top;

	if (expr->kind == EXPR_BINARY && expr->binary.op == OP_OTHERWISE) {
		emit_otherwise(emitter, expr, target, emit_string_into);
	} else if (expr->kind == EXPR_BINARY) {
		emit_string_into(emitter, expr->binary.left, target);
		emit_appended(emitter, expr->binary.right, target);
	} else if (expr->kind == EXPR_TERNARY) {
		emit_ternary(emitter, expr, target);
	} else if (expr->kind == EXPR_CALL) {
		emit_call_expr(emitter, expr, target);
	} else if (expr->kind == EXPR_PRINT) {
		emit_print(emitter, expr, target);
	} else if (expr->kind == EXPR_EMBEDDED) {
		emit_embedded(emitter, expr, target);
	} else {
		emit_line(emitter, "spile_string_copy(%s, %s);", target, emit_value(emitter, expr));
	}
	if (is_computed_string(expr))
		emit_expression_work(emitter, expr, target);
	emitter->frame_top = frame_top;
}

static const char *emit_unmetered_value(struct emitter *emitter, struct expr *expr)
{
	if (expr->kind == EXPR_STRING)
		return c_literal(emitter->module, expr->text);
	if (expr->kind == EXPR_VARIABLE)
		return c_variable(emitter, expr->reference.variable);
	if (expr->kind == EXPR_ASSIGN)
		return emit_assignment(emitter, expr);
	if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MEMBERSHIP)
		return (expr->element.base->kind != EXPR_VARIABLE ? emit_bucket :
			expr->kind == EXPR_ELEMENT		  ? emit_element :
								    emit_membership)(emitter, expr);
	switch (expr->kind) {
	case EXPR_NUMBER:
		return c_number(emitter->arena, expr->number);
	case EXPR_UNARY:
		return shortened(emitter, c_text(emitter, "(int64_t)(%s%s)",
						 operations[expr->unary.op].spelling,
						 emit_value(emitter, expr->unary.operand)));
	case EXPR_BINARY:
		return shortened(emitter, emit_binary(emitter, expr));
	case EXPR_STEP:
		return emit_step(emitter, expr);
	case EXPR_TERNARY:
		return emit_ternary(emitter, expr, new_number(emitter, "0"));
	case EXPR_CALL:
		return emit_call_expr(emitter, expr, NULL);
	case EXPR_PRINT:
		emit_print(emitter, expr, NULL);
		return c_number(emitter->arena, 0);
	case EXPR_WILDCARD:
		return NULL;
	case EXPR_BUILTIN:
		return expr->builtin.which == BUILTIN_PERCENTILE ? emit_percentile(emitter, expr) :
								   emit_extractor(emitter, expr);
	case EXPR_EMBEDDED:
		return emit_embedded(emitter, expr, NULL);
	case EXPR_LOAD:
		return emit_load(emitter, expr);
	default:
		g_assert_not_reached(); /* refused or lowered by now */
	}
}

const char *emit_value(struct emitter *emitter, struct expr *expr)
{
	const char *value = is_computed_string(expr) ? new_string(emitter) :
						       emit_unmetered_value(emitter, expr);

	if (is_computed_string(expr))
		emit_string_into(emitter, expr, value);
	else
		emit_expression_work(emitter, expr, expr->type == TYPE_STRING ? value : NULL);
	return value;
}

void emit_discarded(struct emitter *emitter, struct expr *expr)
{
	if (expr->kind == EXPR_TERNARY)
		emit_ternary(emitter, expr, NULL);
	else
		emit_value(emitter, expr);
}
