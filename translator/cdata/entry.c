// SPDX-License-Identifier: GPL-2.0-or-later
/* Code that runs at a function's entry, for the sake of a probe further on. */
#include "translator/cdata/lowering.h"
#include "translator/providers/code.h"

static struct handler *add_handler(struct lowering *lowering)
{
	struct handler *handler = ARENA_NEW(lowering->arena, struct handler);

	*handler = (struct handler){ .routine.body = stmt_sequence(lowering->arena, NULL, NULL),
				     .at = lowering->handler->at,
				     .provider = lowering->handler->provider };
	LIST_APPEND(lowering->arena, lowering->program->handlers, handler);
	return handler;
}

static void add_statement(struct arena *arena, struct handler *handler, struct expr *expr)
{
	LIST_APPEND(arena, handler->routine.body->block,
		    stmt_with_operand(arena, STMT_EXPRESSION, expr->at, expr));
}

static bool is_local(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr->kind == EXPR_VARIABLE && expr->reference.variable->scope != SCOPE_GLOBAL;
}

static struct expr *refer_to(struct arena *arena, struct variable *variable)
{
	struct expr *reference = expr_variable(arena, variable->at, variable->name);

	reference->reference.variable = variable;
	return reference;
}

struct expr *save_at_entry(struct lowering *lowering, struct expr *value)
{
	struct arena *arena = lowering->arena;
	struct handler *handler = lowering->handler;

	if (expr_contains(value, is_local, NULL)) {
		semantic_error(
			lowering->compilation, value->at,
			"this is read at the function's entry, where the handler's local variables are not")
			->hint =
			"keep a pointer, and go on from it at the return, as in @entry($p)->items[i]";
		return NULL;
	}
	if (lowering->is_trial)
		return value;

	struct variable *saved = ARENA_NEW(arena, struct variable);
	struct expr *assignment = expr_binary(arena, value->at, OP_NONE, NULL, value);

	*saved = (struct variable){ "@entry", value->at, SCOPE_SAVED,
				    .pointer = pointer_of(lowering, value) };
	assignment->kind = EXPR_ASSIGN;
	assignment->binary.left = refer_to(arena, saved);
	if (!handler->entry) {
		handler->entry = add_handler(lowering);
		handler->entry->sites = handler->sites;
		handler->entry->is_for_entry = true;
	}
	LIST_APPEND(arena, handler->saved, saved);
	add_statement(arena, handler->entry, assignment);
	return refer_to(arena, saved);
}

void keep_entry_registers(struct lowering *lowering, bool of_vectors)
{
	struct arena *arena = lowering->arena;
	const struct location at = lowering->handler->at;
	bool *is_kept = of_vectors ? &lowering->handler->keeps_entry_vectors :
				     &lowering->handler->keeps_entry_registers;

	if (lowering->is_trial || *is_kept)
		return;
	*is_kept = true;

	struct handler *keeper = add_handler(lowering);
	const struct formula *cfa = arch_entry_cfa(lowering->compilation->release->arch, arena);

	add_statement(arena, keeper,
		      call_intrinsic(lowering, at,
				     of_vectors ? INTRINSIC_spile_keep_entry_vectors :
						  INTRINSIC_spile_keep_entry_registers,
				     lower_formula(lowering, NULL, cfa, at), NULL));
	LIST_FOR_EACH(site, lowering->handler->sites) {
		struct probe_site *at_entry = code_site_at_entry(arena, site);

		at_entry->handler = keeper;
		LIST_APPEND(arena, keeper->sites, at_entry);
		LIST_APPEND(arena, lowering->program->sites, at_entry);
	}
}
