// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One handler may serve many sites, as with a wildcard, and $x may be in another place at each. So
 * the sites are grouped by a signature of the variables that the handler reads, and each group gets
 * a copy of the handler. A function that uses $variables is copied with it.
 */
#include "translator/cdata/lowering.h"
#include "translator/analysis/effects.h"
#include "translator/driver/size_limits.h"
#include "translator/providers/code.h"

#include <string.h>

/* What some code needs of its site. */
struct needs {
	struct walker walker;
	struct arena *arena;
	string_list names; /* of $variables, each once */
	expr_list enum_uses;
	bool any; /* it depends on the site at all, if only by @entry or @cast */
};

static void add_name(struct needs *needs, const char *name)
{
	needs->any = true;
	LIST_FOR_EACH(known, needs->names)
		if (!strcmp(known, name))
			return;
	LIST_APPEND(needs->arena, needs->names, name);
}

static void find_needs(struct walker *walker, struct expr **slot)
{
	struct needs *needs = (struct needs *)walker;
	const struct expr *expr = *slot;

	if (expr->kind == EXPR_CONTEXT)
		add_name(needs, expr->text);
	if (expr_is_builtin(expr, BUILTIN_VAR) && !location_is_from(expr->at, SOURCE_SPILE))
		add_name(needs,
			 arena_printf(needs->arena, "$%s", expr->builtin.arguments.items[0]->text));
	if (enum_depends_on_site(expr))
		LIST_APPEND(needs->arena, needs->enum_uses, *slot);
	if (expr_is_builtin(expr, BUILTIN_ENTRY) || enum_depends_on_site(expr) ||
	    (expr_is_builtin(expr, BUILTIN_CAST) && cast_depends_on_site(expr)))
		needs->any = true;
	walk_expr_children(walker, *slot);
}

static void find_callee_needs(struct function *function, void *needs)
{
	walk_stmt(needs, &function->routine.body);
}

static struct needs needs_of(struct arena *arena, struct routine *routine)
{
	struct needs needs = { { .on_expr = find_needs }, .arena = arena };

	walk_stmt(&needs.walker, &routine->body);
	for_each_callee(routine, find_callee_needs, &needs);
	return needs;
}

static void describe_name(const struct site_scope *scope, const char *name, GString *out)
{
	const struct c_variable *variable = find_in_scope(scope, name + 1);
	struct c_variable global;

	LIST_FOR_EACH(text, scope->texts)
		if (!strcmp(text.name, name))
			g_string_append_printf(out, "%s;", text.text);
	if (!strcmp(name, "$$return"))
		LIST_FOR_EACH(result, scope->variables.later_results)
			c_variable_describe(&result, out);
	if (variable)
		c_variable_describe(variable, out);
	else if (!strcmp(name, "$$return") && scope->has_result && scope->variables.result.name)
		c_variable_describe(&scope->variables.result, out);
	else if (!strcmp(name, "$$vars") || !strcmp(name, "$$parms") || !strcmp(name, "$$locals"))
		for (uint32_t i = 0; i < scope->variables.all.count; i++) {
			if (name[2] == 'v' ||
			    (name[2] == 'p') == scope->variables.all.items[i].is_parameter)
				c_variable_describe(&scope->variables.all.items[i], out);
		}
	else if (name[1] != '$' && scope->place &&
		 code_find_global(scope->binary, name + 1, NULL, scope->place, &global))
		c_variable_describe(&global, out);
	g_string_append_c(out, '|');
}

/* Sites with the same signature can share a handler. */
static char *signature_of(struct compilation *compilation, struct probe_site *site,
			  const struct needs *needs)
{
	const struct site_scope *scope = site_scope_of(compilation, site);
	GString *signature = g_string_new(NULL);

	g_string_printf(signature, "%p %d %d %d ", (void *)scope->binary, scope->has_entry,
			scope->shows_dollars, scope->value);
	LIST_FOR_EACH(name, needs->names)
		describe_name(scope, name, signature);
	LIST_FOR_EACH(use, needs->enum_uses)
		describe_enum_use(compilation, site, use, signature);
	return g_string_free(signature, FALSE);
}

struct copier {
	struct walker walker;
	struct arena *arena;
	struct handler *handler;
	uint64_t node_count; /* of all that has been copied */
	/* Maps each variable of the routine that is being copied to its copy. */
	GHashTable *variables;
	/* Map each function to its copy. The second table is for calls within @entry. */
	GHashTable *functions[2];
	bool at_entry;
};

static variable_list copy_variables(struct copier *copier, variable_list variables)
{
	LIST_UNSHARE(copier->arena, variables);
	for (uint32_t i = 0; i < variables.count; i++) {
		struct variable *copy =
			arena_copy(copier->arena, variables.items[i], sizeof(*copy));

		g_hash_table_insert(copier->variables, variables.items[i], copy);
		variables.items[i] = copy;
	}
	return variables;
}

static void copy_routine(struct copier *copier, struct routine *routine, variable_list *parameters)
{
	g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
	GHashTable *outer = copier->variables;

	copier->variables = variables;
	if (parameters)
		*parameters = copy_variables(copier, *parameters);
	routine->locals = copy_variables(copier, routine->locals);
	routine->body = stmt_clone(copier->arena, routine->body);
	copier->node_count += NODES_PER_HANDLER + stmt_node_count(routine->body, UINT64_MAX);
	routine->context = copier->handler;
	routine->at_entry = copier->at_entry;
	walk_stmt(&copier->walker, &routine->body);
	copier->variables = outer;
}

static bool needs_site(struct arena *arena, struct function *function)
{
	return function &&
	       (needs_of(arena, &function->routine).any || needs_site(arena, function->fallback));
}

static struct function *function_for(struct copier *copier, struct function *function)
{
	struct function *copy = g_hash_table_lookup(copier->functions[copier->at_entry], function);

	if (copy || !function)
		return copy;
	copy = needs_site(copier->arena, function) ?
		       arena_copy(copier->arena, function, sizeof(*copy)) :
		       function;
	g_hash_table_insert(copier->functions[copier->at_entry], function, copy);
	if (copy && copy != function) {
		copy_routine(copier, &copy->routine, &copy->parameters);
		copy->fallback = function_for(copier, copy->fallback);
	}
	return copy;
}

/* Points the variables and calls in a copied body at their own copies. */
static void redirect(struct walker *walker, struct expr **slot)
{
	struct copier *copier = (struct copier *)walker;
	struct expr *expr = *slot;
	const bool was_at_entry = copier->at_entry;

	if (expr->kind == EXPR_VARIABLE)
		expr->reference.variable =
			g_hash_table_lookup(copier->variables, expr->reference.variable) ?:
				expr->reference.variable;
	if (expr->kind == EXPR_CALL)
		expr->call.function = function_for(copier, expr->call.function);
	copier->at_entry |= expr_is_builtin(expr, BUILTIN_ENTRY);
	walk_expr_children(walker, expr);
	copier->at_entry = was_at_entry;
}

static struct handler *copy_handler(struct compilation *compilation, const struct handler *original)
{
	struct arena *arena = compilation->arena;
	g_autoptr(GHashTable) at_hit = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) at_entry = g_hash_table_new(NULL, NULL);
	struct handler *handler = arena_copy(arena, original, sizeof(*handler));
	struct copier copier = {
		{ .on_expr = redirect }, arena, handler, .functions = { at_hit, at_entry }
	};

	handler->sites.items = NULL;
	handler->sites.count = 0;
	copy_routine(&copier, &handler->routine, NULL);
	size_limits_admit(compilation, handler->at, copier.node_count);
	return handler;
}

static bool can_read(const struct site_scope *scope, const char *name)
{
	const struct c_variable *variable = find_in_scope(scope, name + 1);

	return variable && !variable->problem;
}

/*
 * A script that can read a variable at the entry that DWARF names is not refused because of a copy
 * of that entry. Returns false if the copy is to be left out.
 */
static bool settle_copy(struct compilation *compilation, struct probe_site *site,
			const struct needs *needs)
{
	bool is_moved;
	struct probe_site *described = code_described_site(compilation->arena, site, &is_moved);

	LIST_FOR_EACH(name, needs->names) {
		if (can_read(site_scope_of(compilation, site), name) ||
		    !can_read(site_scope_of(compilation, described), name))
			continue;
		semantic_warning(
			compilation, site->handler->at,
			"the count of '%s' may be wrong: a copy of its entry is left out, since %s cannot be read there",
			site->function_name, name);
		*site = *described;
		site->handler = NULL;
		return is_moved;
	}
	return true;
}

static void split(struct compilation *compilation, struct program *program,
		  const struct handler *original, const struct needs *needs)
{
	g_autoptr(GHashTable) by_signature =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const uint64_t original_size =
		NODES_PER_HANDLER + stmt_node_count(original->routine.body, UINT64_MAX);

	/* The copies take the original's place. */
	compilation->node_count -= MIN(compilation->node_count, original_size);
	LIST_FOR_EACH(site, original->sites) {
		if (compilation->is_too_large)
			return;
		if (site->is_copy && !settle_copy(compilation, site, needs))
			continue;

		g_autofree char *signature = signature_of(compilation, site, needs);

		site->handler = g_hash_table_lookup(by_signature, signature);
		if (!site->handler) {
			site->handler = copy_handler(compilation, original);
			g_hash_table_insert(by_signature, g_steal_pointer(&signature),
					    site->handler);
			LIST_APPEND(compilation->arena, program->handlers, site->handler);
		}
		LIST_APPEND(compilation->arena, site->handler->sites, site);
	}
}

void specialize_handlers(struct compilation *compilation, struct program *program)
{
	const __auto_type originals = program->handlers;
	const __auto_type sites = program->sites;

	program->handlers.items = NULL;
	program->handlers.count = 0;
	LIST_FOR_EACH(handler, originals) {
		if (compilation->is_too_large)
			return;

		const struct needs needs = needs_of(compilation->arena, &handler->routine);

		if (needs.any)
			split(compilation, program, handler, &needs);
		else
			LIST_APPEND(compilation->arena, program->handlers, handler);
	}
	program->sites.count = 0;
	LIST_FOR_EACH(site, sites)
		if (site->handler)
			program->sites.items[program->sites.count++] = site;
	find_effects(compilation, program);
}
