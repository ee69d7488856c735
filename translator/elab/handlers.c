// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/handlers.h"

#include "translator/driver/size_limits.h"
#include "translator/elab/own_variables.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/walk.h"

#include <inttypes.h>
#include <string.h>

/* Consecutive sites that share one chain of wrappings, and so one body. */
struct site_group {
	struct walker walker;
	struct compilation *compilation;
	const struct wrapping *wrapping;
	struct stmt *body; /* shares the aliases' code, so each handler takes a copy */
	uint64_t node_count; /* of the body */
	GHashTable *mentions; /* the names of the variables in the body */
	GHashTable *assigned; /* those of them that the script's own code assigns */
	GHashTable *contested; /* those of the assigned ones that Spile's aliases mention too */
	struct released_sites released;
	struct found_site found; /* the site that is being attached */
	string_list twofold_names; /* for that site, as in struct handler */
	GHashTable *handlers; /* by provider, prologue and twofold names */
	GString *prologue; /* assignments of the provider's variables, as script text */
	bool for_listing;
};

struct probewrite_decider {
	struct walker walker;
	struct arena *arena;
	struct stmt *inner;
};

static bool writes_name(const struct expr *expr, const void *name)
{
	const struct expr *target = expr_target(expr);

	if (target && target->kind == EXPR_ACCESS)
		target = target->access.base;
	if (target && target->kind == EXPR_CONTEXT)
		return !strcmp(target->text, name);
	return target && expr_base_variable(target) &&
	       !strcmp(expr_base_variable(target)->reference.name, name);
}

static void decide_probewrite(struct walker *walker, struct expr **slot)
{
	const struct probewrite_decider *decider = (struct probewrite_decider *)walker;

	walk_expr_children(walker, *slot);
	if (!expr_is_builtin(*slot, BUILTIN_PROBEWRITE))
		return;

	const struct expr *variable = (*slot)->builtin.arguments.items[0];

	*slot = expr_number(decider->arena, (*slot)->at,
			    stmt_contains(decider->inner, writes_name,
					  variable->kind == EXPR_CONTEXT ?
						  variable->text :
						  variable->reference.name));
	(*slot)->decides_early = true;
}

static bool is_probewrite(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	return expr_is_builtin(expr, BUILTIN_PROBEWRITE);
}

/* Returns an alias's code with each @probewrite decided by whether `inner` writes that variable. */
static struct stmt *alias_code_around(struct arena *arena, struct stmt *code, struct stmt *inner)
{
	struct probewrite_decider decider = { { .on_expr = decide_probewrite }, arena, inner };

	if (!stmt_contains(code, is_probewrite, NULL))
		return code;
	code = stmt_clone(arena, code);
	walk_stmt(&decider.walker, &code);
	return code;
}

static struct stmt *wrap_body(struct arena *arena, const struct wrapping *wrapping,
			      struct stmt *body)
{
	if (!wrapping)
		return body;
	body = wrap_body(arena, wrapping->inner, body);
	if (!wrapping->alias)
		return body;
	return stmt_sequence(
		arena,
		stmt_sequence(arena, alias_code_around(arena, wrapping->alias->prologue, body),
			      body),
		alias_code_around(arena, wrapping->alias->epilogue, body));
}

/*
 * Puts each condition of the chain around the whole body, so that it guards the aliases' code too.
 */
static struct stmt *add_guards(struct arena *arena, const struct wrapping *wrapping,
			       struct stmt *body)
{
	for (; wrapping; wrapping = wrapping->inner) {
		if (wrapping->condition) {
			body = stmt_if(arena, wrapping->condition->at, wrapping->condition, body,
				       NULL);
			body->branch.guards_probe = true;
		}
	}
	return body;
}

static void note_mention(struct walker *walker, struct expr **slot)
{
	struct site_group *group = (struct site_group *)walker;

	if ((*slot)->kind == EXPR_VARIABLE) {
		char *name = (char *)(*slot)->reference.name;

		g_hash_table_add(group->mentions, name);
		if (location_is_from((*slot)->at, SOURCE_SPILE) &&
		    g_hash_table_contains(group->assigned, name))
			g_hash_table_add(group->contested, name);
	}
	walk_expr_children(walker, *slot);
}

static void start_group(struct site_group *group, const struct probe *probe,
			const struct wrapping *wrapping)
{
	struct arena *arena = group->compilation->arena;

	group->wrapping = wrapping;
	group->body = add_guards(arena, wrapping, wrap_body(arena, wrapping, probe->body));
	group->node_count = stmt_node_count(group->body, UINT64_MAX);
	g_hash_table_remove_all(group->mentions);
	g_hash_table_remove_all(group->contested);
	g_hash_table_remove_all(group->handlers);
	g_clear_pointer(&group->assigned, g_hash_table_unref);
	group->assigned = names_assigned_by_script(group->body);
	walk_stmt(&group->walker, &group->body);
}

static void separate_if_new(void *name, void *unused G_GNUC_UNUSED, void *data)
{
	struct site_group *group = data;
	struct arena *arena = group->compilation->arena;

	if (variable_is_new_at(&group->released, group->found, name))
		LIST_APPEND(arena, group->twofold_names, arena_strdup(arena, name));
}

static void add_to_prologue(const struct provided_variable *variable, void *data)
{
	struct site_group *group = data;

	if (!group->for_listing && !g_hash_table_contains(group->mentions, variable->name))
		return;
	if (g_hash_table_contains(group->assigned, variable->name))
		separate_if_new((char *)variable->name, NULL, group);
	g_string_append_printf(group->prologue, "%s = ", variable->name);
	if (variable->converter)
		g_string_append_printf(group->prologue, "%s(", variable->converter);
	g_string_append_printf(group->prologue, variable->has_index ? "%s(%u)" : "%s()",
			       variable->reader, variable->index);
	g_string_append(group->prologue, variable->converter ? ");" : ";");
}

static bool is_named(const struct expr *expr, const void *name)
{
	return expr->kind == EXPR_VARIABLE && !strcmp(expr->reference.name, name);
}

/* Returns the one child of `stmt` that holds every mention of `name` and runs at most once. */
static struct stmt **only_child_using(struct stmt *stmt, const char *name)
{
	struct stmt **found = NULL;
	uint32_t users = 0;

	if (stmt->kind == STMT_IF && !expr_contains(stmt->branch.condition, is_named, name)) {
		const bool in_then = stmt_contains(stmt->branch.then, is_named, name);

		users = in_then + stmt_contains(stmt->branch.otherwise, is_named, name);
		found = in_then ? &stmt->branch.then : &stmt->branch.otherwise;
	}
	for (uint32_t i = 0; stmt->kind == STMT_BLOCK && i < stmt->block.count; i++) {
		if (stmt_contains(stmt->block.items[i], is_named, name)) {
			found = &stmt->block.items[i];
			users++;
		}
	}
	return users == 1 ? found : NULL;
}

/*
 * Whether the first mention of `name` is one at which Spile's own tapset gives it a new value. A
 * user's assignment does not count, since its type must still be checked against the provider's.
 */
static bool is_overwritten(struct stmt *stmt, const char *name)
{
	if (stmt->kind == STMT_BLOCK)
		LIST_FOR_EACH(inner, stmt->block)
			if (stmt_contains(inner, is_named, name))
				return is_overwritten(inner, name);

	struct expr *expr = stmt->kind == STMT_EXPRESSION ? stmt->operand : NULL;

	return location_is_from(stmt->at, SOURCE_SPILE) && expr && expr->kind == EXPR_ASSIGN &&
	       expr->binary.op == OP_NONE && is_named(expr->binary.left, name) &&
	       !expr_contains(expr->binary.right, is_named, name);
}

/* Sets a provider's variable as late as possible, so that a hit that is filtered out never pays. */
static void insert_late(struct arena *arena, struct stmt **slot, struct stmt *assignment)
{
	const char *name = assignment->operand->binary.left->reference.name;

	if (is_overwritten(*slot, name))
		return;
	for (struct stmt **inner; (inner = only_child_using(*slot, name));)
		slot = inner;
	if ((*slot)->kind == STMT_BLOCK) {
		slot = (*slot)->block.items;
		while (!stmt_contains(*slot, is_named, name))
			slot++;
	}
	*slot = stmt_sequence(arena, assignment, *slot);
}

static struct handler *create_handler(struct site_group *group, const struct probe *probe,
				      const struct provider *provider)
{
	struct arena *arena = group->compilation->arena;
	struct handler *handler = ARENA_NEW(arena, struct handler);

	handler->at = probe->points.items[0]->at;
	handler->provider = provider;
	handler->twofold_names = group->twofold_names;
	handler->routine.body = stmt_clone(arena, group->body);
	if (group->prologue->len) {
		struct stmt *prologue = parse_generated(group->compilation, group->prologue->str);

		if (group->for_listing)
			handler->routine.body =
				stmt_sequence(arena, prologue, handler->routine.body);
		else
			LIST_FOR_EACH(assignment, prologue->block)
				insert_late(arena, &handler->routine.body, assignment);
	}
	return handler;
}

static void attach_site(struct program *program, struct site_group *group,
			const struct probe *probe, struct found_site found)
{
	struct arena *arena = group->compilation->arena;
	struct probe_site *site = found.site;

	group->found = found;
	group->twofold_names = (string_list){ 0 };
	g_hash_table_foreach(group->contested, separate_if_new, group);
	g_string_truncate(group->prologue, 0);
	if (site->provider->each_variable)
		site->provider->each_variable(site, add_to_prologue, group);

	const char *key =
		arena_printf(arena, "%p %s", (const void *)site->provider, group->prologue->str);

	LIST_FOR_EACH(name, group->twofold_names)
		key = arena_printf(arena, "%s %s", key, name);
	site->handler = g_hash_table_lookup(group->handlers, key);
	if (!group->for_listing &&
	    !size_limits_admit(group->compilation, probe->points.items[0]->at,
			       NODES_PER_SITE +
				       (site->handler ? 0 : NODES_PER_HANDLER + group->node_count)))
		return;
	if (!site->handler) {
		site->handler = create_handler(group, probe, site->provider);
		g_hash_table_insert(group->handlers, (char *)key, site->handler);
		LIST_APPEND(arena, program->handlers, site->handler);
	}
	LIST_APPEND(arena, site->handler->sites, site);
	LIST_APPEND(arena, program->sites, site);
}

/* Whether the probe has this site already, with a provider that wants each only once. */
static bool is_repeat(GHashTable *seen, struct found_site found)
{
	const struct probe_site *site = found.site;

	return site->provider->merges_repeats &&
	       !g_hash_table_add(seen,
				 g_strdup_printf("%p %p %" PRId64 " %" PRId64 " %s",
						 (const void *)site->provider,
						 (const void *)found.wrapping, site->order.major,
						 site->order.minor, site->identity ?: ""));
}

static void attach_sites(struct scope *scope, const struct probe *probe, found_site_list sites,
			 bool for_listing)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) mentions = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) contested = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) handlers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) prologue = g_string_new(NULL);
	struct site_group group = {
		.walker.on_expr = note_mention,
		.compilation = scope->compilation,
		.mentions = mentions,
		.contested = contested,
		.released = { scope->compilation, sites },
		.handlers = handlers,
		.prologue = prologue,
		.for_listing = for_listing,
	};

	LIST_FOR_EACH(found, sites) {
		if (scope->compilation->is_too_large)
			break;
		if (!group.body || found.wrapping != group.wrapping)
			start_group(&group, probe, found.wrapping);
		if (for_listing || !is_repeat(seen, found))
			attach_site(scope->program, &group, probe, found);
	}
	g_clear_pointer(&group.assigned, g_hash_table_unref);
	released_sites_deinit(&group.released);
}

void add_handlers(struct scope *scope, struct form_table *forms, const struct probe *probe)
{
	if (!scope->compilation->is_too_large)
		attach_sites(scope, probe, expand_points(scope, forms, probe->points), false);
}

void add_handlers_for_listing(struct scope *scope, const struct probe *probe, found_site_list sites)
{
	attach_sites(scope, probe, sites, true);
}
