// SPDX-License-Identifier: GPL-2.0-or-later
/* All that changes a variable or an element: assignments, ++, --, <<< and delete. */
#include "translator/analysis/accesses.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/walk.h"

static bool is_variable(const struct expr *expr, const void *variable)
{
	return expr->kind == EXPR_VARIABLE && expr->reference.variable == variable;
}

/*
 * Evaluates the keys of `place`, if it has any, and then `source`, which may be NULL. Returns their
 * values in that order.
 */
static const char **emit_inputs(struct emitter *emitter, const struct expr *place,
				struct expr *source)
{
	expr_list operands = { 0 };

	for (uint32_t i = 0; place->kind == EXPR_ELEMENT && i < place->element.keys.count; i++)
		LIST_APPEND(emitter->arena, operands, place->element.keys.items[i]);
	if (source)
		LIST_APPEND(emitter->arena, operands, source);
	/* In a wrapping array, a new key can take over the entry that a string was read from. */
	return emit_operands(emitter, operands,
			     expr_base_variable(place)->reference.variable->wraps);
}

/* Returns the C for what is to be changed. A missing element is added first. */
static const char *emit_target(struct emitter *emitter, const struct expr *place,
			       const char *const *keys)
{
	const struct variable *variable = expr_base_variable(place)->reference.variable;
	const char *entry =
		place->kind == EXPR_ELEMENT ? emit_find_or_add(emitter, place, keys) : NULL;

	if (variable->type == TYPE_AGGREGATE)
		return entry ?: c_text(emitter, "%s[c->cpu]", c_tallies(emitter, variable, NULL));
	return entry ? c_field(emitter->module, variable, entry, variable->key_count) :
		       c_variable(emitter, variable);
}

static void emit_accumulation(struct emitter *emitter, const struct variable *global,
			      const char *tally, const char *value)
{
	const char *name = c_global(emitter->module, global);

	emit_line(emitter, "spile_accumulate(&%s_aggregate, %s, %s);", name, tally, value);
	if (has_sketch(&global->aggregate))
		emit_line(emitter, "spile_sketch_add(c, &%s_aggregate, %s, %s, %s);", name,
			  global->key_count ? c_text(emitter, "&%s", name) : "NULL", tally, value);
}

const char *emit_assignment(struct emitter *emitter, struct expr *expr)
{
	const struct expr *place = expr->binary.left;
	const struct variable *variable = expr_base_variable(place)->reference.variable;
	const enum operation op = expr->binary.op;

	/*
	 * A string is built in the variable itself only if nothing can see it half built: not the
	 * right side, a catch or another handler.
	 */
	if (expr->type == TYPE_STRING && op == OP_NONE && variable->scope != SCOPE_GLOBAL &&
	    !emitter->in_try && !expr_contains(expr->binary.right, is_variable, variable)) {
		emit_string_into(emitter, expr->binary.right, c_variable(emitter, variable));
		return c_variable(emitter, variable);
	}

	const char **inputs = emit_inputs(emitter, place, expr->binary.right);
	const char *value = emit_right_operand(emitter, expr, inputs[variable->key_count]);
	const char *target = emit_target(emitter, place, inputs);

	if (op == OP_ACCUMULATE) {
		emit_accumulation(emitter, variable, target, value);
		emit_expression_work(emitter, expr_base_variable(place), NULL);
		return value;
	}
	if (expr->type == TYPE_STRING)
		emit_line(emitter,
			  op == OP_NONE ? "spile_string_copy(%s, %s);" : "spile_append(c, %s, %s);",
			  target, value);
	else
		emit_line(emitter, "%s = %s;", target,
			  op == OP_NONE ? value : c_arithmetic(emitter, op, target, value));
	return target;
}

const char *emit_step(struct emitter *emitter, const struct expr *expr)
{
	const struct expr *place = expr->unary.operand;
	const char *target = emit_target(emitter, place, emit_inputs(emitter, place, NULL));
	const char *before = expr->unary.postfix ? new_number(emitter, target) : NULL;

	emit_line(emitter, "%s %s= 1;", target, operations[expr->unary.op].spelling);
	return before ?: target;
}

bool emit_summed_addition(struct emitter *emitter, const struct expr *expr)
{
	const struct expr *place = expr_is_addition(expr) ? expr_target(expr) : NULL;
	const struct expr *base = place ? expr_base_variable(place) : NULL;

	if (!base || !base->reference.variable->sharing.is_summed)
		return false;

	const struct variable *global = base->reference.variable;
	const char *name = c_global(emitter->module, global);
	const bool is_step = expr->kind == EXPR_STEP;
	const char **inputs = emit_inputs(emitter, place, is_step ? NULL : expr->binary.right);
	const char *amount = c_arithmetic(emitter, is_step ? expr->unary.op : expr->binary.op, "0",
					  is_step ? "1" : inputs[global->key_count]);

	if (global->key_count)
		emit_line(emitter,
			  "spile_add_to_entry(c, &%1$s_sum, %1$s_shape.size, &%2$s, %3$s);", name,
			  emit_target(emitter, place, inputs), amount);
	else
		emit_line(emitter, "spile_add(c, &%s_sum, %s);", name, amount);
	return true;
}

void emit_store(struct emitter *emitter, const struct variable *variable, const char *value)
{
	emit_line(emitter,
		  variable->type == TYPE_STRING ? "spile_string_copy(%s, %s);" : "%s = %s;",
		  c_variable(emitter, variable), value);
}

void emit_delete(struct emitter *emitter, struct expr *place)
{
	const struct variable *variable = expr_base_variable(place)->reference.variable;

	if (place->kind == EXPR_ELEMENT)
		emit_element_delete(emitter, place);
	else if (variable->key_count)
		emit_line(emitter, "spile_array_clear(c, &%s);",
			  c_global(emitter->module, variable));
	else if (variable->type == TYPE_AGGREGATE)
		emit_line(emitter, "spile_aggregate_clear(c, &%s);",
			  c_global(emitter->module, variable));
	else
		emit_store(emitter, variable,
			   variable->type == TYPE_STRING ? c_literal(emitter->module, "") : "0");
	emit_expression_work(emitter, place, NULL);
}
