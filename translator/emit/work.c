// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Bounds how long a handler holds its CPU. A handler that could take long is "metered": its code
 * charges an estimate of its work, in machine instructions, and now and then checks the total. At a
 * check the hit may pause or fail, as runtime/kernel/core/long_hit.c describes. This file decides
 * which routines are metered, what they charge, and where they check.
 *
 * Each node of the tree has two costs, both estimated from above:
 *
 * - The fixed cost is known at translation time. A statement charges the fixed costs of all its
 *   expressions in one subtraction, before it runs.
 * - The further cost is the most that the node can add as it runs. Generated code charges a string
 *   by its real length, and the runtime's slow calls, such as a sort, charge for themselves. A loop
 *   and a slow call have no bound.
 *
 * Their sum is the worst cost, which is never charged, but decides the rest:
 *
 * - An atomic handler is metered if its worst cost, with its callees', passes MOST_UNMETERED. The
 *   common handlers that only count are not, and pay nothing. A sleepable handler never is, since
 *   it has interrupts on and yields as it counts its statements.
 * - The functions that a metered handler can call are metered too, but for the trivial ones, whose
 *   worst cost is a part of their callers' fixed cost.
 * - Outside its loops, a metered handler charges only for slow calls, unless the worst cost of
 *   that part alone passes MOST_UNMETERED (repetition.c).
 * - A check comes in each iteration of a loop, at the entry of a costly function, and wherever the
 *   worst cost since the last check would pass MOST_BETWEEN_CHECKS.
 *
 * For that last rule, the emitter sums the worst cost of all the code so far in `worst_work`, and
 * keeps the sum at the last check in `work_at_check`. That check must lie on every path to the code
 * being emitted, so whatever emits code that may not run restores `work_at_check` after it.
 */
#include "runtime/common/work.h"
#include "translator/analysis/effects.h"
#include "translator/emit/emitter.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"
#include "translator/regex/regex.h"

#include <inttypes.h>
#include <string.h>

/* A cost that is more than any limit, yet small enough that sums of it cannot overflow. */
#define UNBOUNDED (UINT64_C(1) << 32)

enum {
	MOST_UNMETERED = 2 * SPILE_WORK_SLICE,
	MOST_BETWEEN_CHECKS = SPILE_WORK_SLICE / 2,
	/* A function whose worst cost is at most this is trivial: its callers pay for it. */
	MOST_FOR_A_TRIVIAL_FUNCTION = 4000,

	/* Fixed costs. */
	FOR_A_NODE = 4,
	FOR_AN_ITERATION = 20,
	FOR_A_CALL = 20, /* of one of the script's functions */
	FOR_AN_ACCESS = 20, /* an assignment, or a load from the kernel's or a program's memory */
	FOR_A_LOOKUP = 120,
	FOR_A_FIELD = 60, /* of a print */
	FOR_A_NUMERIC_CALL = 150, /* of an intrinsic that takes and gives only numbers */
	FOR_A_TEXTUAL_CALL = 600, /* of any other intrinsic */
	/* For each byte of a string that is copied or compared, and of one that is formatted. */
	PER_BYTE_READ = 12,
	PER_BYTE_MADE = 60,

	/* Further costs. Those for aggregates hold for up to some hundreds of CPUs. */
	FOR_AN_AGGREGATE = 16000,
	FOR_A_HISTOGRAM = 500000,
	FOR_A_MEMORY_DUMP = 100000,
	FOR_AN_ERROR = 16000,
};

static const uint32_t slow_traits = TRAIT_SLOW | TRAIT_STACK | TRAIT_USER_STACK | TRAIT_STACK_TABLE;

/* A routine's worst costs, with its callees'. */
struct worst_costs {
	uint64_t whole;
	uint64_t straight; /* leaves out the loops and the slow calls */
};

/* Callees are estimated first, so a routine that has no estimate yet is on a cycle of calls. */
static struct worst_costs costs_of(const struct module_writer *module,
				   const struct routine *routine)
{
	const struct worst_costs *costs = g_hash_table_lookup(module->worst_work, routine);

	return costs ? *costs : (struct worst_costs){ UNBOUNDED, UNBOUNDED };
}

static uint64_t worst_of_routine(const struct module_writer *module, const struct routine *routine)
{
	return costs_of(module, routine).whole;
}

static bool is_trivial(const struct module_writer *module, const struct function *function)
{
	return worst_of_routine(module, &function->routine) <= MOST_FOR_A_TRIVIAL_FUNCTION;
}

static bool takes_or_gives_text(const struct function *function)
{
	LIST_FOR_EACH(parameter, function->parameters)
		if (parameter->type == TYPE_STRING)
			return true;
	return function->type == TYPE_STRING;
}

static uint64_t fixed_cost_of_call(const struct module_writer *module,
				   const struct function *callee)
{
	if (callee->intrinsic)
		return takes_or_gives_text(callee) ? FOR_A_TEXTUAL_CALL : FOR_A_NUMERIC_CALL;
	return FOR_A_CALL +
	       (is_trivial(module, callee) ? worst_of_routine(module, &callee->routine) : 0);
}

static uint64_t fixed_cost(const struct module_writer *module, const struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_STRING:
		return FOR_A_NODE + PER_BYTE_READ * MIN(strlen(expr->text), module->string_room);
	case EXPR_ELEMENT:
	case EXPR_MEMBERSHIP:
	case EXPR_BUILTIN:
		return FOR_A_LOOKUP;
	case EXPR_PRINT:
		return FOR_A_LOOKUP + FOR_A_FIELD * (uint64_t)expr->print.arguments.count;
	case EXPR_CALL:
		return fixed_cost_of_call(module, expr->call.function);
	default:
		return expr_target(expr) || expr->kind == EXPR_LOAD ? FOR_AN_ACCESS : FOR_A_NODE;
	}
}

/* The cost of each byte of an expression's string value. A literal's is in its fixed cost. */
static uint64_t cost_per_byte(const struct expr *expr)
{
	if (expr->type != TYPE_STRING)
		return 0;
	if (expr->kind == EXPR_PRINT || (expr->kind == EXPR_CALL && expr->call.function->intrinsic))
		return PER_BYTE_MADE;
	return expr->kind == EXPR_STRING || expr->kind == EXPR_WILDCARD ? 0 : PER_BYTE_READ;
}

/* Whether the runtime charges and checks this work itself, and so may raise the error for it. */
static bool is_slow(const struct expr *expr)
{
	if (expr->kind == EXPR_CALL)
		return function_traits(expr->call.function) & slow_traits;
	return expr_is_slice(expr) || expr_is_builtin(expr, BUILTIN_PERCENTILE) ||
	       (expr_is_match(expr) && !expr->binary.regex->tables.verdicts);
}

/* The further cost of one node, without its operands'. */
static uint64_t further_cost(const struct module_writer *module, const struct expr *expr)
{
	const uint64_t text = cost_per_byte(expr) * module->string_room;

	if (is_slow(expr))
		return UNBOUNDED;
	if (expr->kind == EXPR_CALL && !expr->call.function->intrinsic)
		return text + (is_trivial(module, expr->call.function) ?
				       0 :
				       worst_of_routine(module, &expr->call.function->routine));
	if (expr->kind == EXPR_BUILTIN || expr->type == TYPE_AGGREGATE)
		return FOR_AN_AGGREGATE;
	if (expr->kind == EXPR_PRINT && expr->print.arguments.count &&
	    expr_is_histogram(expr->print.arguments.items[0]))
		return FOR_A_HISTOGRAM;
	if (expr->kind == EXPR_PRINT && print_reads_memory(expr))
		return text + FOR_A_MEMORY_DUMP * (uint64_t)expr->print.arguments.count;
	return text +
	       (expr->kind == EXPR_BINARY && expr->binary.op == OP_OTHERWISE ? FOR_AN_ERROR : 0);
}

/* A node's part of its routine's `straight` cost, if no loop encloses it. */
static uint64_t straight_cost(const struct module_writer *module, const struct expr *expr)
{
	const uint64_t own = fixed_cost(module, expr) + cost_per_byte(expr) * module->string_room;

	if (is_slow(expr))
		return own;
	if (expr->kind == EXPR_CALL && !is_trivial(module, expr->call.function))
		return own + costs_of(module, &expr->call.function->routine).straight;
	return fixed_cost(module, expr) + further_cost(module, expr);
}

struct estimate {
	struct walker walker;
	const struct module_writer *module;
	const struct function *function; /* NULL in a handler */
	uint64_t fixed, further, straight;
	uint32_t loop_depth;
};

static void estimate_expr(struct walker *walker, struct expr **slot)
{
	struct estimate *estimate = (struct estimate *)walker;

	estimate->fixed += fixed_cost(estimate->module, *slot);
	estimate->further += further_cost(estimate->module, *slot);
	estimate->straight += estimate->loop_depth ? 0 : straight_cost(estimate->module, *slot);
	walk_expr_children(walker, *slot);
}

static uint64_t further_cost_of_stmt(const struct module_writer *module,
				     const struct function *function, const struct stmt *stmt)
{
	if (stmt_is_loop(stmt))
		return UNBOUNDED;
	if (stmt->kind == STMT_NEXT && function && function->fallback)
		return worst_of_routine(module, &function->fallback->routine);
	return stmt->kind == STMT_TRY ? FOR_AN_ERROR : 0;
}

static void estimate_stmt(struct walker *walker, struct stmt **slot)
{
	struct estimate *estimate = (struct estimate *)walker;
	const struct function *function = estimate->function;

	estimate->further += further_cost_of_stmt(estimate->module, function, *slot);
	if ((*slot)->kind == STMT_NEXT && function && function->fallback)
		estimate->straight +=
			costs_of(estimate->module, &function->fallback->routine).straight;
	estimate->straight += (*slot)->kind == STMT_TRY ? FOR_AN_ERROR : 0;
	estimate->loop_depth += stmt_is_loop(*slot);
	walk_stmt_children(walker, *slot);
	estimate->loop_depth -= stmt_is_loop(*slot);
}

static void estimate_routine(struct module_writer *module, struct routine *routine,
			     const struct function *function)
{
	struct estimate estimate = { { estimate_expr, estimate_stmt },
				     module,
				     .function = function };
	struct worst_costs worst;

	walk_stmt(&estimate.walker, &routine->body);
	worst.whole = MIN(estimate.fixed + estimate.further, UNBOUNDED);
	worst.straight = MIN(estimate.straight, UNBOUNDED);
	g_hash_table_insert(module->worst_work, routine,
			    arena_copy(module->arena, &worst, sizeof(worst)));
}

static void meter_callee(struct function *function, void *data)
{
	struct module_writer *module = data;

	if (function->routine.body && !is_trivial(module, function))
		g_hash_table_add(module->metered, &function->routine);
}

/* The program's functions are in an order that has callees first. */
void choose_metered_routines(struct module_writer *module)
{
	g_autoptr(GHashTable) costly_handlers = g_hash_table_new(NULL, NULL);

	LIST_FOR_EACH(function, module->program->functions)
		estimate_routine(module, &function->routine, function);
	LIST_FOR_EACH(handler, module->program->handlers) {
		estimate_routine(module, &handler->routine, NULL);
		if (handler->provider->context != SPILE_IN_SLEEPABLE &&
		    worst_of_routine(module, &handler->routine) > MOST_UNMETERED) {
			g_hash_table_add(module->metered, &handler->routine);
			for_each_callee(&handler->routine, meter_callee, module);
		}
		if (costs_of(module, &handler->routine).straight > MOST_UNMETERED)
			g_hash_table_add(costly_handlers, &handler->routine);
	}
	find_uncharged_code(module, costly_handlers);
}

bool function_checks_work(const struct module_writer *module, const struct function *function)
{
	return worst_of_routine(module, &function->routine) > MOST_BETWEEN_CHECKS;
}

void emit_work_check(struct emitter *emitter, const char *work, struct location at)
{
	emit_failure(emitter, at, c_text(emitter, "!spile_work(c, %s)", work), NULL);
	emitter->work_at_check = emitter->worst_work;
}

/*
 * Charges `work`, which is C or NULL, and checks if `worst` takes the worst cost since the last
 * check too high.
 */
static void emit_charge(struct emitter *emitter, const char *work, uint64_t worst,
			struct location at)
{
	emitter->worst_work += worst;
	if (emitter->worst_work - emitter->work_at_check > MOST_BETWEEN_CHECKS)
		emit_work_check(emitter, work ?: "0", at);
	else if (work)
		emit_line(emitter, "spile_charge(c, %s);", work);
}

/* The fixed cost of a statement's own expressions, without the statements inside it. */
static uint64_t fixed_cost_of_stmt(const struct module_writer *module, struct stmt *stmt)
{
	struct estimate estimate = { { estimate_expr, walk_no_stmt }, .module = module };

	walk_stmt_children(&estimate.walker, stmt);
	return estimate.fixed;
}

static bool charges_for(const struct emitter *emitter, const void *node)
{
	return emitter->is_metered && !g_hash_table_contains(emitter->module->uncharged, node);
}

void emit_statement_work(struct emitter *emitter, struct stmt *stmt)
{
	if (!charges_for(emitter, stmt) || stmt->kind == STMT_BLOCK)
		return;

	const uint64_t fixed = fixed_cost_of_stmt(emitter->module, stmt);
	const uint64_t further = further_cost_of_stmt(emitter->module, emitter->function, stmt);

	emit_charge(emitter, fixed ? c_text(emitter, "%" PRIu64, fixed) : NULL,
		    fixed + (further < UNBOUNDED ? further : 0), stmt->at);
}

/* Each iteration of a foreach also copies its string keys and its value, a word at a time. */
void emit_iteration_work(struct emitter *emitter, struct stmt *loop)
{
	uint64_t work = FOR_AN_ITERATION;

	if (!emitter->is_metered)
		return;
	if (loop->kind == STMT_FOR) {
		work += fixed_cost_of_stmt(emitter->module, loop);
	} else {
		LIST_FOR_EACH(key, loop->each.keys)
			work += key->type == TYPE_STRING ? emitter->module->string_room : 0;
		work += loop->each.value && loop->each.value->type == TYPE_STRING ?
				emitter->module->string_room :
				0;
	}
	emit_work_check(emitter, c_text(emitter, "%" PRIu64, work), loop->at);
}

void emit_expression_work(struct emitter *emitter, const struct expr *expr, const char *string)
{
	const uint64_t per_byte = string ? cost_per_byte(expr) : 0;

	if (is_slow(expr))
		emit_failure(emitter, expr->at, "spile_unwinding(c)", NULL);
	if (charges_for(emitter, expr) || (emitter->is_metered && is_slow(expr)))
		emit_charge(emitter,
			    per_byte ? c_text(emitter, "%" PRIu64 "LL * (%s)->length", per_byte,
					      string) :
				       NULL,
			    further_cost(emitter->module, expr), expr->at);
}

/*
 * A timer that looks at the task or the stack that it has interrupted must stay in its hard
 * interrupt, so a loop alone does not make it a report.
 */
bool handler_is_report(struct handler *handler)
{
	const struct effects *effects = &handler->routine.effects;
	const uint32_t traits = traits_of_callees(&handler->routine);

	return effects->walks_arrays ||
	       (effects->loops &&
		!(traits & (TRAIT_CURRENT_TASK | TRAIT_STACK | TRAIT_USER_STACK)));
}

/*
 * The result grows with each limit that the user raised, since those say how much a hit is meant to
 * do.
 */
int64_t most_work(const struct limits *limits)
{
	static const enum limit scaling[] = { LIMIT_ACTIONS, LIMIT_STRING_LENGTH, LIMIT_FRAMES };
	const int64_t most_times = INT64_MAX / 4 / SPILE_USUAL_WORK;
	struct limits defaults;
	int64_t times = 1;

	limits_init(&defaults);
	for (size_t i = 0; i < G_N_ELEMENTS(scaling); i++) {
		const int64_t factor =
			(limits->values[scaling[i]] - 1) / defaults.values[scaling[i]] + 1;

		times = factor < most_times / times ? times * factor : most_times;
	}
	return times * SPILE_USUAL_WORK;
}
