#include "translator/elab/handlers.h"

#include "translator/syntax/parse.h"
#include "translator/syntax/walk.h"

#include <inttypes.h>
#include <string.h>

/* The sites that share one wrapping, and so one body. */
struct family {
	struct walker walker;
	struct compilation *compilation;
	const struct wrapping *wrapping;
	struct stmt *body;
	GHashTable *mentions; /* from a variable's name to its first mention */
	GHashTable *handlers; /* by provider and prologue */
	GString *prologue;
};

static struct stmt *wrap_body(struct arena *arena, const struct wrapping *wrapping,
			      struct stmt *body)
{
	if (!wrapping)
		return body;
	body = wrap_body(arena, wrapping->inner, body);
	if (!wrapping->alias)
		return body;
	return stmt_sequence(arena, stmt_sequence(arena, wrapping->alias->prologue, body),
			     wrapping->alias->epilogue);
}

/* A condition guards the aliases' code too. */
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
	GHashTable *mentions = ((struct family *)walker)->mentions;

	if ((*slot)->kind == EXPR_VARIABLE &&
	    !g_hash_table_contains(mentions, (*slot)->reference.name))
		g_hash_table_insert(mentions, (char *)(*slot)->reference.name, *slot);
	walk_expr_children(walker, *slot);
}

static void start_family(struct family *family, const struct probe *probe,
			 const struct wrapping *wrapping)
{
	struct arena *arena = family->compilation->arena;

	family->wrapping = wrapping;
	family->body = add_guards(arena, wrapping, wrap_body(arena, wrapping, probe->body));
	g_hash_table_remove_all(family->mentions);
	g_hash_table_remove_all(family->handlers);
	walk_stmt(&family->walker, &family->body);
}

static void add_to_prologue(const char *name, const char *value, void *data)
{
	struct family *family = data;
	const struct expr *mention = g_hash_table_lookup(family->mentions, name);

	if (mention && value)
		g_string_append_printf(family->prologue, "%s = %s;", name, value);
	else if (mention)
		not_built_yet(family->compilation, mention->at,
			      arena_printf(family->compilation->arena, "this probe's variable '%s'",
					   name));
}

static bool is_named(const struct expr *expr, const void *name)
{
	return expr->kind == EXPR_VARIABLE && !strcmp(expr->reference.name, name);
}

/* Returns the one child of `stmt` that holds every mention of `name` and runs at most once. */
static struct stmt **only_user(struct stmt *stmt, const char *name)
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

/* Sets a provider's variable as late as possible, so that a hit that is filtered out never pays. */
static void insert_late(struct arena *arena, struct stmt **slot, struct stmt *assignment)
{
	const char *name = assignment->operand->binary.left->reference.name;

	for (struct stmt **inner; (inner = only_user(*slot, name));)
		slot = inner;
	if ((*slot)->kind == STMT_BLOCK) {
		slot = (*slot)->block.items;
		while (!stmt_contains(*slot, is_named, name))
			slot++;
	}
	*slot = stmt_sequence(arena, assignment, *slot);
}

static struct handler *create_handler(struct family *family, const struct probe *probe,
				      const struct provider *provider)
{
	struct arena *arena = family->compilation->arena;
	struct handler *handler = ARENA_NEW(arena, struct handler);

	handler->at = probe->points.items[0]->at;
	handler->provider = provider;
	handler->routine.body = stmt_clone(arena, family->body);
	if (family->prologue->len) {
		const struct stmt *prologue =
			parse_generated(family->compilation, family->prologue->str);

		LIST_FOR_EACH(assignment, prologue->block)
			insert_late(arena, &handler->routine.body, assignment);
	}
	return handler;
}

static void attach_site(struct program *program, struct family *family, const struct probe *probe,
			struct probe_site *site)
{
	struct arena *arena = family->compilation->arena;

	g_string_truncate(family->prologue, 0);
	if (site->provider->each_variable)
		site->provider->each_variable(site, add_to_prologue, family);

	const char *key =
		arena_printf(arena, "%p %s", (const void *)site->provider, family->prologue->str);

	site->handler = g_hash_table_lookup(family->handlers, key);
	if (!site->handler) {
		site->handler = create_handler(family, probe, site->provider);
		g_hash_table_insert(family->handlers, (char *)key, site->handler);
		LIST_APPEND(arena, program->handlers, site->handler);
	}
	LIST_APPEND(arena, site->handler->sites, site);
	LIST_APPEND(arena, program->sites, site);
}

static bool is_repeat(GHashTable *seen, struct found_site found)
{
	const struct probe_site *site = found.site;

	return site->provider->merges_repeats &&
	       !g_hash_table_add(seen, g_strdup_printf("%p %p %" PRId64 " %" PRId64,
						       (const void *)site->provider,
						       (const void *)found.wrapping,
						       site->parameters[0], site->parameters[1]));
}

void add_handlers(struct scope *scope, const struct form_table *forms, const struct probe *probe)
{
	const found_site_list sites = expand_points(scope, forms, probe->points);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) mentions = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) handlers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) prologue = g_string_new(NULL);
	struct family family = {
		.walker.on_expr = note_mention,
		.compilation = scope->compilation,
		.mentions = mentions,
		.handlers = handlers,
		.prologue = prologue,
	};

	LIST_FOR_EACH(found, sites) {
		if (!family.body || found.wrapping != family.wrapping)
			start_family(&family, probe, found.wrapping);
		if (!is_repeat(seen, found))
			attach_site(scope->program, &family, probe, found.site);
	}
}
