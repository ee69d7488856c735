#include "translator/elab/effects.h"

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
	own->can_fail |= called->can_fail;
	own->uses_globals |= called->uses_globals;
	own->writes_globals |= called->writes_globals;
	own->loops |= called->loops;
	own->recurses |= called->recurses;
	own->call_depth = MAX(own->call_depth, called->call_depth + !callee->runtime_symbol);
	add_statements(own, called->statements);
}

static void add_write(struct finder *finder, const struct expr *target)
{
	if (target->kind == EXPR_VARIABLE && target->reference.variable->scope != SCOPE_GLOBAL)
		return;
	finder->effects.observable = true;
	finder->effects.writes_globals = true;
}

static bool divides(const struct expr *expr)
{
	const struct expr *divisor = expr->binary.right;

	return (expr->binary.op == OP_DIVIDE || expr->binary.op == OP_REMAINDER) &&
	       (divisor->kind != EXPR_NUMBER || !divisor->number);
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct effects *effects = &finder->effects;
	struct expr *expr = *slot;

	if (expr_target(expr))
		add_write(finder, expr_target(expr));
	switch (expr->kind) {
	case EXPR_VARIABLE:
		effects->uses_globals |= expr->reference.variable->scope == SCOPE_GLOBAL;
		break;
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		effects->can_fail |= divides(expr);
		break;
	case EXPR_CALL:
		if (expr->call.function)
			add_call(finder, expr->call.function);
		break;
	case EXPR_PRINT:
		effects->observable |= !expr->print.style->to_string;
		break;
	case EXPR_EMBEDDED:
		effects->observable = true;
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
	if (stmt->kind == STMT_DELETE)
		add_write(finder, stmt->operand);
	if (stmt->kind == STMT_TRY && stmt->attempt.message)
		add_write(finder, stmt->attempt.message);
	if (stmt->kind == STMT_NEXT && finder->function && finder->function->fallback)
		add_call(finder, finder->function->fallback);
	else if (stmt->kind == STMT_NEXT && finder->function)
		finder->effects.observable = finder->effects.can_fail = true;
	walk_stmt_children(walker, stmt);
}

static void analyze_routine(struct analysis *analysis, struct routine *routine,
			    struct function *function)
{
	struct finder finder = { { find_in_expr, find_in_stmt }, analysis, function, { 0 } };

	walk_stmt(&finder.walker, &routine->body);
	routine->effects = finder.effects;
}

static void analyze_function(struct analysis *analysis, struct function *function)
{
	struct effects *effects = &function->routine.effects;

	if (g_hash_table_contains(analysis->progress, function))
		return;
	g_hash_table_insert(analysis->progress, function, GINT_TO_POINTER(IN_PROGRESS));
	analyze_routine(analysis, &function->routine, function);
	if (!function->routine.body) {
		effects->observable = !(function->runtime_traits & TRAIT_PURE);
		effects->can_fail = function->runtime_traits & TRAIT_FAILS;
	}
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

static bool acts(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	if (expr->kind == EXPR_CALL)
		return !expr->call.function || expr->call.function->routine.effects.observable;
	if (expr->kind == EXPR_PRINT)
		return !expr->print.style->to_string;
	return expr_target(expr) || expr->kind == EXPR_EMBEDDED;
}

bool expr_is_observable(struct expr *expr)
{
	return expr_contains(expr, acts, NULL);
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
