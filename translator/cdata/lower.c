// SPDX-License-Identifier: GPL-2.0-or-later
/* Walks the program, and chooses how each access to C data is lowered. */
#include "translator/cdata/lowering.h"
#include "translator/analysis/effects.h"
#include "translator/driver/size_limits.h"
#include "translator/providers/counter.h"

#include <string.h>

static bool lower_routine(struct lowering lowering, struct routine *routine)
{
	lowering.handler = routine->context;
	lowering.at_entry = routine->at_entry;
	walk_stmt(&lowering.walker, &routine->body);
	return lowering.changed;
}

bool lower_each_routine(struct compilation *compilation, struct program *program,
			struct walker visit, bool is_trial)
{
	struct lowering lowering = { visit, compilation, compilation->arena, program,
				     .is_trial = is_trial };
	bool changed = false;

	LIST_FOR_EACH(handler, program->handlers)
		changed |= lower_routine(lowering, &handler->routine);
	LIST_FOR_EACH(function, program->functions) {
		lowering.function = function;
		changed |= lower_routine(lowering, &function->routine);
	}
	return changed;
}

bool is_c_data(const struct expr *expr)
{
	return expr->kind == EXPR_ACCESS || expr->kind == EXPR_CONTEXT ||
	       (expr->kind == EXPR_BUILTIN && expr->builtin.which >= BUILTIN_CAST &&
		expr->builtin.which != BUILTIN_DEFINED);
}

static bool continues_access(const struct expr *access)
{
	const struct expr *base = access->access.base;

	return base->kind == EXPR_ACCESS && !base->access.address_of && !base->access.dollars;
}

static const struct expr *root_of(const struct expr *expr)
{
	return expr->kind != EXPR_ACCESS ? expr :
	       continues_access(expr)	 ? root_of(expr->access.base) :
					   expr->access.base;
}

bool find_place(struct lowering *lowering, const struct expr *expr, struct place *place)
{
	if (expr->kind != EXPR_ACCESS)
		return place_of_root(lowering, expr, place);
	if (!(continues_access(expr) ? find_place : place_of_root)(lowering, expr->access.base,
								   place))
		return false;
	LIST_FOR_EACH(step, expr->access.steps)
		if (!place_step(lowering, place, step))
			return false;
	return true;
}

static bool is_procfs_value(const struct lowering *lowering, const struct expr *expr)
{
	return expr->kind == EXPR_CONTEXT && !strcmp(expr->text, "$value") &&
	       scope_of(lowering)->value;
}

static struct expr *lower_read(struct lowering *lowering, const struct expr *expr)
{
	const struct expr *root = root_of(expr);
	const uint32_t dollars = expr->kind == EXPR_ACCESS ? expr->access.dollars : 0;
	struct place place;

	if (is_procfs_value(lowering, expr))
		return call_intrinsic(lowering, expr->at, INTRINSIC_spile_procfs_value, NULL);
	if (root->kind == EXPR_CONTEXT && root->text[1] == '$' &&
	    (expr == root || !expr->access.steps.count))
		return print_variables(lowering, root, dollars);
	if (!find_place(lowering, expr, &place))
		return NULL;
	if (dollars)
		return pretty_print(lowering, place, dollars);
	return expr->kind == EXPR_ACCESS && expr->access.address_of ?
		       place_address(lowering, &place) :
		       place_read(lowering, &place);
}

/*
 * In a return probe a function's own variables are gone, so each stands for its value at the entry.
 */
static bool belongs_to_entry(const struct lowering *lowering, const struct expr *expr)
{
	const struct site_scope *scope = scope_of(lowering);
	const struct expr *root = root_of(expr);
	const char *name =
		root->kind == EXPR_CONTEXT ? root->text + 1 :
		expr_is_builtin(root, BUILTIN_VAR) && root->builtin.arguments.count == 1 ?
					     root->builtin.arguments.items[0]->text :
					     "";

	if (!scope->on_return || lowering->at_entry)
		return false;
	return !strcmp(name, "$vars") || !strcmp(name, "$parms") || !strcmp(name, "$locals") ||
	       (!find_result(scope, name) && find_in_scope(scope, name));
}

static void lower_expr(struct walker *walker, struct expr **slot);

static struct expr *lower_at_entry(struct lowering *lowering, struct expr *value)
{
	struct lowering at_entry = *lowering;

	if (!scope_of(lowering)->has_entry || lowering->at_entry) {
		semantic_error(
			lowering->compilation, value->at,
			"@entry belongs in the .return probe of a function or a system call");
		return NULL;
	}
	at_entry.walker = (struct walker){ .on_expr = lower_expr };
	at_entry.at_entry = true;
	value = expr_clone(lowering->arena, value);
	walk_expr(&at_entry.walker, &value);
	return value->kind == EXPR_UNRESOLVED ? value : save_at_entry(lowering, value);
}

static struct expr *lower_builtin(struct lowering *lowering, const struct expr *builtin)
{
	const enum builtin which = builtin->builtin.which;
	struct expr *const *arguments = builtin->builtin.arguments.items;
	const struct location at = builtin->at;
	const uint32_t register_count = lowering->compilation->release->arch->registers.count;

	if (which == BUILTIN_ENUM)
		return lower_enum(lowering, builtin);
	if (which == BUILTIN_ENUMNAME)
		return lower_enumname(lowering, builtin);
	if (which == BUILTIN_ENTRY)
		return lower_at_entry(lowering, arguments[0]);
	if (which == BUILTIN_KDEREF || which == BUILTIN_UDEREF)
		return place_read(
			lowering,
			&(struct place){ ctype_integer(lowering->arena,
						       (uint64_t)arguments[0]->number, false),
					 at, arguments[1], .in_user = which == BUILTIN_UDEREF });
	if ((which == BUILTIN_KREGISTER || which == BUILTIN_UREGISTER) &&
	    (uint64_t)arguments[0]->number < register_count)
		return call_intrinsic(lowering, at, INTRINSIC_spile_numbered_register, arguments[0],
				      expr_number(lowering->arena, at, which == BUILTIN_UREGISTER),
				      NULL);
	if (which == BUILTIN_PERF)
		return require_counter(lowering->compilation, lowering->program, arguments[0]) ?
			       call_intrinsic(lowering, at, INTRINSIC_spile_perf_count,
					      arguments[0], NULL) :
			       NULL;
	if (which == BUILTIN_PROBEWRITE)
		semantic_error(lowering->compilation, at, "@probewrite belongs in an alias");
	else
		semantic_error(lowering->compilation, at, "the registers are numbered 0 to %u",
			       register_count - 1);
	return NULL;
}

static struct expr *lower_value_write(struct lowering *lowering, const struct expr *change)
{
	const enum operation op = change->kind == EXPR_ASSIGN ? change->binary.op : OP_ADD;

	if (scope_of(lowering)->value == VALUE_GIVEN || (op != OP_NONE && op != OP_CONCATENATE)) {
		semantic_error(lowering->compilation, change->at,
			       "$value can be set only in a read probe, with '=' or '.='");
		return NULL;
	}

	struct expr *text =
		expr_binary(lowering->arena, change->at, OP_CONCATENATE, change->binary.right,
			    expr_text(lowering->arena, EXPR_STRING, change->at, ""));

	text->type = TYPE_STRING;
	return call_intrinsic(lowering, change->at, INTRINSIC_spile_procfs_set_value, text,
			      expr_number(lowering->arena, change->at, op == OP_CONCATENATE), NULL);
}

/* The value that an assignment, "++" or "--" stores. */
static struct expr *new_value(struct lowering *lowering, const struct expr *change,
			      struct place place)
{
	if (change->kind == EXPR_ASSIGN && change->binary.op == OP_NONE)
		return change->binary.right;
	place.base = expr_clone(lowering->arena, place.base);

	struct expr *old = place_read(lowering, &place);

	if (old && change->kind == EXPR_STEP)
		return expr_binary(lowering->arena, change->at, change->unary.op, old,
				   expr_number(lowering->arena, change->at, 1));
	return old ? expr_binary(lowering->arena, change->at, change->binary.op, old,
				 change->binary.right) :
		     NULL;
}

static struct expr *lower_write(struct lowering *lowering, const struct expr *change)
{
	const struct expr *target = expr_target(change);
	struct place place;

	if (is_procfs_value(lowering, target))
		return lower_value_write(lowering, change);
	if (!find_place(lowering, target, &place))
		return NULL;
	if (location_is_from(change->at, SOURCE_USER) && !lowering->compilation->options->guru) {
		semantic_error(
			lowering->compilation, change->at,
			"changing C data needs guru mode, since it can crash the kernel or the program")
			->hint = "give -g if you trust this script";
		return NULL;
	}
	if (belongs_to_entry(lowering, target) ||
	    (target->kind == EXPR_ACCESS &&
	     (target->access.dollars || target->access.address_of))) {
		semantic_error(lowering->compilation, change->at,
			       "this is only a copy, and cannot be changed");
		return NULL;
	}

	struct expr *value = new_value(lowering, change, place);
	struct expr *write = value ? place_write(lowering, &place, value) : NULL;

	if (write && change->kind == EXPR_STEP && change->unary.postfix)
		return expr_binary(lowering->arena, change->at,
				   change->unary.op == OP_ADD ? OP_SUBTRACT : OP_ADD, write,
				   expr_number(lowering->arena, change->at, 1));
	return write;
}

static struct expr *choose_lowering(struct lowering *lowering, struct expr *expr)
{
	if (expr_target(expr))
		return lower_write(lowering, expr);
	if (expr->kind == EXPR_BUILTIN && expr->builtin.which != BUILTIN_CAST &&
	    expr->builtin.which != BUILTIN_VAR)
		return lower_builtin(lowering, expr);
	return belongs_to_entry(lowering, expr) ? lower_at_entry(lowering, expr) :
						  lower_read(lowering, expr);
}

struct expr *lower_node(struct lowering *lowering, struct expr *expr)
{
	struct diagnostics *diagnostics = &lowering->compilation->diagnostics;
	struct diagnostic **outer = diagnostics->deferred, *problem = NULL;

	diagnostics->deferred = &problem;

	struct expr *lowered = choose_lowering(lowering, expr);

	diagnostics->deferred = outer;
	if (problem) {
		lowered = expr_create(lowering->arena, EXPR_UNRESOLVED, expr->at);
		lowered->problem = problem;
		lowered->would_write = expr_target(expr);
	}
	return lowered;
}

static void lower_expr(struct walker *walker, struct expr **slot)
{
	struct lowering *lowering = (struct lowering *)walker;
	const struct expr *target = expr_target(*slot);

	if (!size_limits_admit(lowering->compilation, (*slot)->at, 0))
		return;
	if (is_c_data(target ?: *slot))
		*slot = lower_node(lowering, *slot);
	walk_expr_children(walker, *slot);
	if (target && (*slot)->kind == EXPR_ASSIGN && (*slot)->binary.op == OP_NONE &&
	    target->kind == EXPR_VARIABLE && target->reference.variable->scope == SCOPE_GLOBAL)
		target->reference.variable->holds_pointer |=
			pointer_of(lowering, (*slot)->binary.right).target != NULL;
}

void lower_c_data(struct compilation *compilation, struct program *program)
{
	infer_pointers(compilation, program);
	lower_each_routine(compilation, program, (struct walker){ .on_expr = lower_expr }, false);
	widen_floats_only_once(compilation, program);
	find_effects(compilation, program);
}

static bool is_unresolved(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr->kind == EXPR_UNRESOLVED;
}

/* Replaces a @defined by whether its operand can be lowered. */
static void decide(struct lowering *lowering, struct expr **slot)
{
	struct lowering trial = *lowering;
	struct expr *operand = (*slot)->builtin.arguments.items[0];

	trial.walker = (struct walker){ .on_expr = lower_expr };
	walk_expr(&trial.walker, &operand);
	*slot = expr_number(lowering->arena, (*slot)->at,
			    !expr_contains(operand, is_unresolved, NULL));
	(*slot)->decides_early = true;
}

static void decide_any(struct walker *walker, struct expr **slot, bool follow_pointers)
{
	struct lowering *lowering = (struct lowering *)walker;
	const bool was_at_entry = lowering->at_entry;

	lowering->at_entry |= expr_is_builtin(*slot, BUILTIN_ENTRY);
	walk_expr_children(walker, *slot);
	lowering->at_entry = was_at_entry;
	if (expr_is_builtin(*slot, BUILTIN_DEFINED) && !follow_pointers &&
	    expr_contains(*slot, follows_pointer, NULL))
		lowering->changed = true;
	else if (expr_is_builtin(*slot, BUILTIN_DEFINED))
		decide(lowering, slot);
}

static void decide_direct(struct walker *walker, struct expr **slot)
{
	decide_any(walker, slot, false);
}

static void decide_all(struct walker *walker, struct expr **slot)
{
	decide_any(walker, slot, true);
}

bool decide_defined(struct compilation *compilation, struct program *program, bool follow_pointers)
{
	if (follow_pointers)
		infer_pointers(compilation, program);
	return lower_each_routine(
		compilation, program,
		(struct walker){ .on_expr = follow_pointers ? decide_all : decide_direct }, true);
}

static void report_in_expr(struct walker *walker, struct expr **slot)
{
	struct compilation *compilation = ((struct lowering *)walker)->compilation;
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
	lower_each_routine(compilation, program, (struct walker){ .on_expr = report_in_expr },
			   false);
}
