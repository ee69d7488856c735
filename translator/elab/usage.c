#include "translator/elab/usage.h"

#include "lib/base/suggest.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"

struct counter {
	struct walker walker;
	const struct expr *discarded; /* the expression whose value nothing uses */
};

static void count_write(struct walker *walker, struct expr *target, bool also_reads)
{
	struct expr *base = target->kind == EXPR_ELEMENT ? target->element.base : target;

	if (base->kind != EXPR_VARIABLE) {
		walk_expr_children(walker, target);
		return;
	}
	base->reference.variable->writes++;
	base->reference.variable->reads += also_reads;
	for (uint32_t i = 0; base != target && i < target->element.keys.count; i++)
		walk_expr(walker, &target->element.keys.items[i]);
}

static void count_expr(struct walker *walker, struct expr **slot)
{
	struct expr *expr = *slot;
	const bool is_plain = expr->kind == EXPR_ASSIGN && expr->binary.op == OP_NONE;

	if (expr->kind == EXPR_VARIABLE)
		expr->reference.variable->reads++;
	if (!expr_target(expr)) {
		walk_expr_children(walker, expr);
		return;
	}
	count_write(walker, expr_target(expr),
		    !is_plain && expr != ((struct counter *)walker)->discarded);
	if (expr->kind == EXPR_ASSIGN)
		walk_expr(walker, &expr->binary.right);
}

static void count_stmt(struct walker *walker, struct stmt **slot)
{
	struct stmt *stmt = *slot;

	switch (stmt->kind) {
	case STMT_EXPRESSION:
		((struct counter *)walker)->discarded = stmt->operand;
		break;
	case STMT_DELETE:
		count_write(walker, stmt->operand, false);
		return;
	case STMT_TRY:
		if (stmt->attempt.message)
			stmt->attempt.message->reference.variable->writes++;
		break;
	case STMT_FOREACH:
		LIST_FOR_EACH(key, stmt->each.keys)
			key->reference.variable->writes++;
		if (stmt->each.value)
			stmt->each.value->reference.variable->writes++;
		break;
	default:
		break;
	}
	walk_stmt_children(walker, stmt);
}

static void reset(variable_list variables)
{
	LIST_FOR_EACH(variable, variables)
		variable->reads = variable->writes = 0;
}

void count_uses(struct program *program)
{
	struct counter counter = { { count_expr, count_stmt }, NULL };

	reset(program->globals);
	LIST_FOR_EACH(handler, program->handlers)
		reset(handler->routine.locals);
	LIST_FOR_EACH(function, program->functions) {
		reset(function->parameters);
		reset(function->routine.locals);
	}
	program_walk(program, &counter.walker);
}

struct neighbourhood {
	struct compilation *compilation;
	const struct program *program;
	const struct routine *routine;
	variable_list parameters;
	const struct probe_site *site; /* NULL in a function */
	struct suggestion suggestion;
};

static void offer_provided(const char *name, const char *value G_GNUC_UNUSED, void *data)
{
	struct neighbourhood *around = data;

	suggestion_offer(&around->suggestion, arena_strdup(around->compilation->arena, name));
}

static const char *hint_for(struct neighbourhood *around, const struct variable *local)
{
	const variable_list lists[] = { around->routine->locals, around->parameters,
					around->program->globals };

	around->suggestion = (struct suggestion){ .wanted = local->name };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		LIST_FOR_EACH(variable, lists[i])
			suggestion_offer(&around->suggestion, variable->name);
	if (around->site && around->site->provider->each_variable)
		around->site->provider->each_variable(around->site, offer_provided, around);
	return suggestion_hint(&around->suggestion, around->compilation->arena);
}

static void warn_in_routine(struct neighbourhood *around)
{
	enum {
		MOST_WITH_HINTS = 100
	};

	LIST_FOR_EACH(local, around->routine->locals) {
		if (!location_is_from(local->at, SOURCE_USER) ||
		    (local->writes && (local->reads || local->offered_by_alias)))
			continue;

		struct diagnostic *warning = semantic_warning(
			around->compilation, local->at, "the local variable '%s' is never %s",
			local->name, local->writes ? "read" : "assigned");

		if (around->compilation->diagnostics.pending.count <= MOST_WITH_HINTS)
			warning->hint = hint_for(around, local);
	}
}

void warn_of_stray_locals(struct compilation *compilation, struct program *program)
{
	count_uses(program);
	LIST_FOR_EACH(handler, program->handlers)
		warn_in_routine(&(struct neighbourhood){ compilation, program, &handler->routine,
							 .site = handler->sites.items[0] });
	LIST_FOR_EACH(function, program->functions)
		warn_in_routine(&(struct neighbourhood){ compilation, program, &function->routine,
							 .parameters = function->parameters });
}
