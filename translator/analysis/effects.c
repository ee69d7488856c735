// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Effect analysis: a summary of what each routine can do, with all that it calls.
 *
 * The optimizer asks whether code is observable, and so must stay. The emitter asks whether it can
 * fail, loop or recurse, to leave out the checks that cannot fire. The lock analysis asks whether
 * it uses globals, and whether a hit can still start again after it. Each answer may err only
 * towards "it can", which costs speed and never safety.
 *
 * - Code is observable if it prints, changes a global or C data, matches a regular expression
 *   (which matched() can ask about), or calls an intrinsic or embedded C that is not pure.
 * - An effect lasts if the hit's end does not undo it. That is so of all that is observable but a
 *   match, and also of a sort, of a write to what @entry keeps, and of any embedded C.
 * - Failing is not observable. A read that might fault is removed if nothing uses its value, which
 *   is what lets an alias set many variables for free.
 * - An assignment to a local is not an effect of the routine, since no caller sees it. It is
 *   observable to expr_is_observable(), which judges one expression inside a routine.
 *
 * The call graph is walked depth first from the handlers, so a callee is summarised before its
 * caller. A call of a function that is still in progress closes a cycle. There is no iteration to a
 * fixed point: the worst is assumed of such a call, and that spreads to every function on the cycle
 * and to their callers. `next` in a function counts as a call of the next overload. An intrinsic
 * has no body, and its effects come from its traits.
 */
#include "translator/analysis/effects.h"

#include "runtime/common/format.h"
#include "translator/elab/embedded.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/walk.h"

enum progress {
	UNVISITED,
	IN_PROGRESS,
	DONE
};

struct analysis {
	struct compilation *compilation;
	GHashTable *progress; /* by function */
	function_list callees_first;
};

struct finder {
	struct walker walker;
	struct analysis *analysis;
	struct function *function; /* NULL in a handler */
	struct effects effects;
};

static void analyze_function(struct analysis *analysis, struct function *function);

static void add_statements(struct effects *effects, uint64_t count)
{
	if (__builtin_add_overflow(effects->statements, count, &effects->statements))
		effects->statements = UINT64_MAX;
}

static void add_call(struct finder *finder, struct function *callee)
{
	/* What a function on a cycle does is not known yet, so the worst is assumed. */
	static const struct effects on_a_cycle = {
		.observable = true,
		.lasts = true,
		.can_fail = true,
		.uses_globals = true,
		.writes_globals = true,
		.recurses = true,
	};
	struct effects *own = &finder->effects;

	analyze_function(finder->analysis, callee);

	const bool done =
		GPOINTER_TO_INT(g_hash_table_lookup(finder->analysis->progress, callee)) == DONE;
	const struct effects *called = done ? &callee->routine.effects : &on_a_cycle;

	own->observable |= called->observable;
	own->lasts |= called->lasts;
	own->can_fail |= called->can_fail;
	own->uses_globals |= called->uses_globals;
	own->writes_globals |= called->writes_globals;
	own->loops |= called->loops;
	own->walks_arrays |= called->walks_arrays;
	own->may_take_long |= called->may_take_long;
	own->recurses |= called->recurses;
	own->call_depth = MAX(own->call_depth, called->call_depth + !callee->intrinsic);
	add_statements(own, called->statements);
}

static bool access_lasts(const struct access *access)
{
	return access->kinds & (ACCESS_CHANGE | ACCESS_SORT) &&
	       (access->variable->scope == SCOPE_GLOBAL || access->variable->scope == SCOPE_SAVED);
}

static void add_access(const struct access *access, void *data)
{
	const struct variable *variable = access->variable;
	const bool changes = access->kinds & ACCESS_CHANGE;
	struct effects *effects = data;

	effects->lasts |= access_lasts(access);
	if (variable->scope != SCOPE_GLOBAL)
		return;
	effects->uses_globals = true;
	effects->observable |= changes;
	effects->writes_globals |= changes;
	/* Adding an entry fails if the array is full. */
	if (variable->key_count && !(access->kinds & ACCESS_DELETE))
		effects->can_fail |= changes;
}

/*
 * Whether the node itself is observable, apart from its operands, its callee and any variable that
 * it sets.
 */
static bool node_is_observable(const struct expr *expr)
{
	if (expr->kind == EXPR_PRINT)
		return !expr->print.style->to_string;
	if (expr->kind == EXPR_EMBEDDED)
		return !embedded_is_marked(expr, "pure") || expr->embedded.writes.count;
	return expr->would_write || expr_is_match(expr) ||
	       (expr_target(expr) && !expr_base_variable(expr_target(expr)));
}

bool node_has_lasting_effect(const struct expr *expr)
{
	const struct expr *changed =
		expr_target(expr) ? expr_base_variable(expr_target(expr)) : NULL;

	if (changed)
		return access_lasts(&(struct access){ changed, changed->reference.variable,
						      .kinds = ACCESS_WRITE });
	return expr->kind == EXPR_EMBEDDED || (node_is_observable(expr) && !expr_is_match(expr));
}

/* `next` in a function goes on to the next overload, or raises an error if there is none. */
static void add_next(struct finder *finder)
{
	if (finder->function && finder->function->fallback)
		add_call(finder, finder->function->fallback);
	else if (finder->function)
		finder->effects.observable = finder->effects.can_fail = true;
}

static bool may_divide_by_zero(const struct expr *expr)
{
	const struct expr *divisor = expr->binary.right;

	return (expr->binary.op == OP_DIVIDE || expr->binary.op == OP_REMAINDER) &&
	       (divisor->kind != EXPR_NUMBER || !divisor->number);
}

bool print_reads_memory(const struct expr *print)
{
	const char *format = print->print.style->has_format ? print->print.text : "";
	struct spile_format_piece piece;

	while (*format) {
		format = spile_format_next(format, &piece);
		if (spile_conversion_reads_memory(piece.conversion))
			return true;
	}
	return false;
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct effects *effects = &finder->effects;
	struct expr *expr = *slot;

	effects->observable |= node_is_observable(expr);
	effects->lasts |= node_has_lasting_effect(expr);
	effects->walks_arrays |= expr_is_slice(expr);
	switch (expr->kind) {
	case EXPR_BUILTIN:
		effects->can_fail |=
			expr->builtin.which != BUILTIN_COUNT && expr->builtin.which != BUILTIN_SUM;
		break;
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		effects->can_fail |= may_divide_by_zero(expr);
		break;
	case EXPR_CALL:
		if (expr->call.function)
			add_call(finder, expr->call.function);
		break;
	case EXPR_PRINT:
		effects->can_fail |= print_reads_memory(expr);
		break;
	case EXPR_EMBEDDED:
		effects->can_fail = effects->may_take_long = true;
		if (expr->embedded.is_body && embedded_mentions(expr, "STAP_NEXT"))
			add_next(finder);
		break;
	case EXPR_LOAD:
		effects->can_fail |= !expr->load.cannot_fault;
		break;
	default:
		break;
	}
	walk_expr_children(walker, expr);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct stmt *stmt = *slot;

	add_statements(&finder->effects, stmt->kind != STMT_BLOCK && stmt->kind != STMT_EMPTY);
	if (stmt->kind == STMT_FOR || stmt->kind == STMT_FOREACH)
		finder->effects.loops = finder->effects.can_fail = true;
	if (stmt->kind == STMT_FOREACH && stmt->each.base->kind == EXPR_VARIABLE)
		finder->effects.walks_arrays |=
			stmt->each.sort.by != SORT_NONE || stmt->each.slice.count;
	if (stmt->kind == STMT_NEXT)
		add_next(finder);
	walk_stmt_children(walker, stmt);
}

static void analyze_routine(struct analysis *analysis, struct routine *routine,
			    struct function *function)
{
	struct finder finder = { { find_in_expr, find_in_stmt }, analysis, function, { 0 } };

	walk_stmt(&finder.walker, &routine->body);
	for_each_access(routine->body, add_access, &finder.effects);
	routine->effects = finder.effects;
}

static void analyze_function(struct analysis *analysis, struct function *function)
{
	if (g_hash_table_contains(analysis->progress, function))
		return;
	g_hash_table_insert(analysis->progress, function, GINT_TO_POINTER(IN_PROGRESS));
	analyze_routine(analysis, &function->routine, function);
	if (function->intrinsic)
		function->routine.effects = intrinsic_effects(function->intrinsic);
	g_hash_table_insert(analysis->progress, function, GINT_TO_POINTER(DONE));
	LIST_APPEND(analysis->compilation->arena, analysis->callees_first, function);
}

void find_effects(struct compilation *compilation, struct program *program)
{
	g_autoptr(GHashTable) progress = g_hash_table_new(NULL, NULL);
	struct analysis analysis = { .compilation = compilation, .progress = progress };

	LIST_FOR_EACH(handler, program->handlers)
		analyze_routine(&analysis, &handler->routine, NULL);
	program->functions = analysis.callees_first;
}

static bool is_observable(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	if (expr->kind == EXPR_CALL)
		return !expr->call.function || expr->call.function->routine.effects.observable;
	return expr_target(expr) || node_is_observable(expr);
}

bool expr_is_observable(struct expr *expr)
{
	return expr_contains(expr, is_observable, NULL);
}

static bool has_lasting_effect(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr->kind == EXPR_CALL ? expr->call.function->routine.effects.lasts :
					 node_has_lasting_effect(expr);
}

static void note_lasting_access(const struct access *access, void *lasts)
{
	*(bool *)lasts |= access_lasts(access);
}

bool stmt_has_lasting_effect(struct stmt *stmt)
{
	bool lasts = stmt_contains(stmt, has_lasting_effect, NULL);

	for_each_access(stmt, note_lasting_access, &lasts);
	return lasts;
}

struct callee_search {
	struct walker walker;
	GHashTable *seen;
	void (*visit)(struct function *function, void *data);
	void *data;
};

static void search_calls(struct walker *walker, struct expr **slot)
{
	struct callee_search *search = (struct callee_search *)walker;
	struct function *callee = (*slot)->kind == EXPR_CALL ? (*slot)->call.function : NULL;

	for (; callee && g_hash_table_add(search->seen, callee); callee = callee->fallback) {
		search->visit(callee, search->data);
		walk_stmt(walker, &callee->routine.body);
	}
	walk_expr_children(walker, *slot);
}

void for_each_callee(struct routine *routine, void (*visit)(struct function *function, void *data),
		     void *data)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct callee_search search = { { .on_expr = search_calls }, seen, visit, data };

	walk_stmt(&search.walker, &routine->body);
}

struct access_search {
	access_visitor *visit;
	void *data;
};

static void search_accesses(struct function *function, void *data)
{
	const struct access_search *search = data;

	for_each_access(function->routine.body, search->visit, search->data);
}

void for_each_access_through_calls(struct stmt *stmt, access_visitor *visit, void *data)
{
	for_each_access(stmt, visit, data);
	for_each_callee(&(struct routine){ .body = stmt }, search_accesses,
			&(struct access_search){ visit, data });
}
