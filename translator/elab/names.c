// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/names.h"

#include "translator/driver/released.h"
#include "translator/driver/size_limits.h"
#include "translator/elab/embedded.h"
#include "translator/elab/handlers.h"
#include "translator/elab/own_variables.h"
#include "translator/elab/unimplemented.h"
#include "translator/syntax/walk.h"

#include <string.h>

struct binder {
	struct walker walker;
	struct name_resolver *resolver;
	struct compilation *compilation;
	struct routine *routine;
	struct function *function; /* NULL in a handler */
	GHashTable *locals;
	string_list twofold_names; /* as in struct handler */
	GHashTable
		*assigned; /* the names that the script's code assigns here, once they are needed */
	uint32_t loop_depth, alias_depth;
	bool in_guard; /* inside a probe's condition */
};

void name_resolver_init(struct name_resolver *resolver, struct scope *scope)
{
	*resolver = (struct name_resolver){ .scope = scope,
					    .queued_functions = g_hash_table_new(NULL, NULL) };
	form_table_init(&resolver->forms, scope->compilation->arena);
}

void name_resolver_deinit(struct name_resolver *resolver)
{
	g_hash_table_unref(resolver->queued_functions);
}

static void queue_function(struct name_resolver *resolver, struct function *function)
{
	struct scope *scope = resolver->scope;

	if (!g_hash_table_add(resolver->queued_functions, function))
		return;
	size_limits_admit(scope->compilation, function->at,
			  stmt_node_count(function->routine.body, UINT64_MAX));
	LIST_APPEND(scope->compilation->arena, scope->program->functions, function);
	scope_include_declaration(scope, function->at);
}

/* Whether the script means a local of its own by the name of a global that Spile has gained. */
static bool is_hidden_by_local(struct binder *binder, const struct variable *global,
			       struct location from)
{
	if (location_is_from(from, SOURCE_SPILE) || !location_is_from(global->at, SOURCE_SPILE))
		return false;
	if (!binder->assigned)
		binder->assigned = names_assigned_by_script(binder->routine->body);
	return g_hash_table_contains(binder->assigned, global->name) &&
	       !global_is_released(binder->compilation, global->name);
}

static struct variable *find_global(struct binder *binder, const struct expr *expr)
{
	struct scope *scope = binder->resolver->scope;
	struct variable *global = scope_find_global(scope, expr->reference.name, expr->at);

	if (!global || is_hidden_by_local(binder, global, expr->at))
		return NULL;
	scope_include_declaration(scope, global->at);
	return global;
}

/* Spile's half of a twofold name goes under a key that no script can write. */
static const char *key_of_local(struct binder *binder, const struct expr *expr)
{
	LIST_FOR_EACH(name, binder->twofold_names)
		if (location_is_from(expr->at, SOURCE_SPILE) && !strcmp(name, expr->reference.name))
			return arena_printf(binder->compilation->arena, "%s'", name);
	return expr->reference.name;
}

/* A parameter hides a global, and a global hides a local. Any other name declares a local. */
static void bind_variable(struct binder *binder, struct expr *expr)
{
	const char *name = expr->reference.name, *key = key_of_local(binder, expr);
	struct variable *variable = g_hash_table_lookup(binder->locals, key);

	if (!variable || variable->scope != SCOPE_PARAMETER)
		variable = find_global(binder, expr) ?: variable;
	if (!variable) {
		variable = ARENA_NEW(binder->compilation->arena, struct variable);
		*variable = (struct variable){ .name = name, .at = expr->at, .scope = SCOPE_LOCAL };
		g_hash_table_insert(binder->locals, (char *)key, variable);
		LIST_APPEND(binder->compilation->arena, binder->routine->locals, variable);
	}
	if (binder->in_guard && variable->scope != SCOPE_GLOBAL)
		semantic_error(binder->compilation, expr->at,
			       "a probe's condition can use only globals, and '%s' is not one",
			       name);
	variable->is_never_shown |= binder->in_guard;
	variable->is_optional |= binder->alias_depth > 0;
	expr->reference.variable = variable;
}

static void report_unknown_function(struct binder *binder, const struct expr *call,
				    function_list namesakes)
{
	struct compilation *compilation = binder->compilation;
	struct suggestion suggestion = { .wanted = call->call.name };

	if (namesakes.count) {
		const struct function *function = namesakes.items[0];
		struct diagnostic *error = semantic_error(
			compilation, call->at, "'%s' takes %u argument%s, not %u", function->name,
			function->parameters.count, function->parameters.count == 1 ? "" : "s",
			call->call.arguments.count);

		error->related_at = function->at;
		error->related_message = "it is declared here";
	} else if (function_is_unimplemented(call->call.name)) {
		not_built_yet(
			compilation, call->at,
			arena_printf(compilation->arena, "the function %s()", call->call.name));
	} else {
		if (diagnostics_want_hints(&compilation->diagnostics))
			scope_offer_functions(binder->resolver->scope, &suggestion);
		semantic_error(compilation, call->at, "unknown function '%s'", call->call.name)
			->hint = suggestion_hint(&suggestion, compilation->arena);
	}
}

static void check_permission(struct binder *binder, const struct expr *call)
{
	struct expr *code = call->call.function->embedded;
	const struct function *function = call->call.function;
	/* In Spile's own tapset, the functions that write to memory are those named set_*. */
	const bool needs_guru = code ? embedded_is_marked(code, "guru") :
				       function_traits(function) & TRAIT_GURU ||
						(location_is_from(function->at, SOURCE_SPILE) &&
						 g_str_has_prefix(function->name, "set_"));

	if (needs_guru && location_is_from(call->at, SOURCE_USER) &&
	    !binder->compilation->options->guru)
		semantic_error(binder->compilation, call->at, "%s() is marked as needing guru mode",
			       call->call.name)
			->hint = "give -g if you trust this script";
}

/* A parameter that takes a shared enum may be given a variable, but a constant only by its name. */
static void check_enum_arguments(struct binder *binder, const struct expr *call)
{
	const struct intrinsic_signature *signature = call->call.function->intrinsic->signature;

	for (uint32_t i = 0; i < signature->parameter_count; i++) {
		const struct intrinsic_parameter *parameter = &signature->parameters[i];
		const struct expr *argument = call->call.arguments.items[i];

		if (parameter->shared_enum && argument->kind == EXPR_NUMBER &&
		    g_strcmp0(argument->shared_enum, parameter->shared_enum) != 0)
			semantic_error(binder->compilation, argument->at,
				       "'%s' of %s takes an enum %s, written as @NAME",
				       parameter->name, signature->symbol, parameter->shared_enum);
	}
}

static void bind_call(struct binder *binder, struct expr *call)
{
	const function_list namesakes =
		scope_find_functions(binder->resolver->scope, call->call.name, call->at);

	LIST_FOR_EACH(function, namesakes) {
		if (function->parameters.count == call->call.arguments.count) {
			call->call.function = function;
			queue_function(binder->resolver, function);
			check_permission(binder, call);
			if (function->intrinsic)
				check_enum_arguments(binder, call);
			return;
		}
	}
	report_unknown_function(binder, call, namesakes);
}

/* Only a function that says `next` has a use for the overload after it. */
static void bind_fallback(struct binder *binder)
{
	struct function *function = binder->function;
	const function_list namesakes =
		scope_find_functions(binder->resolver->scope, function->name, function->at);
	bool passed = false;

	LIST_FOR_EACH(other, namesakes) {
		if (passed && other->parameters.count == function->parameters.count) {
			function->fallback = other;
			queue_function(binder->resolver, other);
			return;
		}
		passed |= other == function;
	}
}

static void check_target(struct binder *binder, const struct expr *target, bool deleting)
{
	const enum expr_kind kind = target->kind;
	const bool is_c_data =
		kind == EXPR_CONTEXT || kind == EXPR_ACCESS || expr_is_builtin(target, BUILTIN_VAR);

	if (!expr_base_variable(target) && (deleting || !is_c_data)) {
		binder->resolver->found_bad_target = true;
		semantic_error(binder->compilation, target->at,
			       "only a variable or an array's element can be %s",
			       deleting ? "deleted" : "changed");
	}
}

static void bind_embedded(struct binder *binder, struct expr *code)
{
	embedded_list_variables(binder->compilation->arena, code, binder->function);
	walk_expr_children(&binder->walker, code);
	for (int writing = 0; writing < 2; writing++)
		LIST_FOR_EACH(used, *(writing ? &code->embedded.writes : &code->embedded.reads))
			if (used->reference.variable->scope != SCOPE_GLOBAL &&
			    (writing || used->reference.variable->scope == SCOPE_LOCAL))
				semantic_error(binder->compilation, code->at,
					       "a pragma here names '%s', which is not a global",
					       used->reference.name);
	if (code->embedded.is_body && embedded_mentions(code, "STAP_NEXT"))
		bind_fallback(binder);
}

static void bind_expr(struct walker *walker, struct expr **slot)
{
	struct binder *binder = (struct binder *)walker;
	struct expr *expr = *slot;

	if (expr_is_builtin(expr, BUILTIN_CONST))
		expr = *slot =
			expr_embedded(binder->compilation->arena, expr->at,
				      arena_printf(binder->compilation->arena, "%s /* pure */",
						   expr->builtin.arguments.items[0]->text));
	if (expr->kind == EXPR_EMBEDDED) {
		bind_embedded(binder, expr);
		return;
	}
	if (expr_target(expr))
		check_target(binder, expr_target(expr), false);
	if (binder->in_guard &&
	    (expr_target(expr) || expr->kind == EXPR_CALL || expr->kind == EXPR_PRINT))
		semantic_error(binder->compilation, expr->at,
			       "a probe's condition cannot call or change anything");
	if (expr->kind == EXPR_VARIABLE)
		bind_variable(binder, expr);
	if (expr->kind == EXPR_CALL)
		bind_call(binder, expr);
	walk_expr_children(walker, expr);
}

static void bind_stmt(struct walker *walker, struct stmt **slot)
{
	struct binder *binder = (struct binder *)walker;
	struct stmt *stmt = *slot;
	const bool is_loop = stmt->kind == STMT_FOR || stmt->kind == STMT_FOREACH;

	if ((stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) && !binder->loop_depth)
		semantic_error(binder->compilation, stmt->at, "'%s' belongs in a loop",
			       stmt->kind == STMT_BREAK ? "break" : "continue");
	if (stmt->kind == STMT_NEXT && binder->function)
		bind_fallback(binder);
	if (stmt->kind == STMT_DELETE)
		check_target(binder, stmt->operand, true);
	if (stmt->kind == STMT_IF && stmt->branch.guards_probe) {
		binder->in_guard = true;
		walk_expr(walker, &stmt->branch.condition);
		binder->in_guard = false;
		walk_stmt(walker, &stmt->branch.then);
		return;
	}
	binder->loop_depth += is_loop;
	binder->alias_depth += stmt->is_alias_body;
	walk_stmt_children(walker, stmt);
	binder->alias_depth -= stmt->is_alias_body;
	binder->loop_depth -= is_loop;
	if (stmt->kind == STMT_FOREACH)
		LIST_FOR_EACH(key, stmt->each.keys)
			key->reference.variable->is_optional = true;
	if (stmt->kind == STMT_TRY && stmt->attempt.message)
		stmt->attempt.message->reference.variable->is_optional = true;
}

static void bind_routine(struct name_resolver *resolver, struct routine *routine,
			 struct function *function, string_list twofold_names)
{
	g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
	struct binder binder = {
		.walker = { bind_expr, bind_stmt },
		.resolver = resolver,
		.compilation = resolver->scope->compilation,
		.routine = routine,
		.function = function,
		.locals = locals,
		.twofold_names = twofold_names,
	};

	for (uint32_t i = 0; function && i < function->parameters.count; i++)
		g_hash_table_insert(locals, (char *)function->parameters.items[i]->name,
				    function->parameters.items[i]);
	walk_stmt(&binder.walker, &routine->body);
	g_clear_pointer(&binder.assigned, g_hash_table_unref);
}

/*
 * Makes the handlers of a file's probes. The user's functions are queued too, to be checked even if
 * nothing calls them.
 */
static void resolve_file(struct name_resolver *resolver, const struct script_file *file)
{
	LIST_FOR_EACH(probe, file->probes)
		add_handlers(resolver->scope, &resolver->forms, probe);
	if (file->source->origin == SOURCE_USER)
		LIST_FOR_EACH(function, file->functions)
			queue_function(resolver, function);
}

void resolve_names(struct name_resolver *resolver)
{
	struct program *program = resolver->scope->program;

	while (!resolver->scope->compilation->is_too_large) {
		if (resolver->files_done < program->files.count) {
			resolve_file(resolver, program->files.items[resolver->files_done++]);
		} else if (resolver->handlers_done < program->handlers.count) {
			struct handler *handler =
				program->handlers.items[resolver->handlers_done++];

			bind_routine(resolver, &handler->routine, NULL, handler->twofold_names);
		} else if (resolver->functions_done < program->functions.count) {
			struct function *function =
				program->functions.items[resolver->functions_done++];

			bind_routine(resolver, &function->routine, function, (string_list){ 0 });
		} else {
			return;
		}
	}
}
