// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds what an access starts from: a $variable, @var, @cast, or a value that is a typed pointer.
 */
#include "lib/base/failure.h"
#include "lib/dwarf/dwarf_types.h"
#include "lib/dwarf/split_dwarf.h"
#include "lib/elf/loading.h"
#include "translator/cdata/lowering.h"
#include "translator/kbuild/headers.h"
#include "translator/providers/programs.h"

#include <string.h>

const struct site_scope *scope_of(const struct lowering *lowering)
{
	static const struct site_scope none;

	return lowering->handler ?
		       site_scope_of(lowering->compilation, lowering->handler->sites.items[0]) :
		       &none;
}

static const struct c_variable *find_last(c_variable_list variables, const char *name)
{
	for (uint32_t i = variables.count; i--;)
		if (!strcmp(variables.items[i].name, name))
			return &variables.items[i];
	return NULL;
}

const struct c_variable *find_result(const struct site_scope *scope, const char *name)
{
	const struct code_variables *variables = &scope->variables;

	if (!scope->has_result)
		return NULL;
	if (!g_strcmp0(variables->result.name, name))
		return &variables->result;
	return find_last(variables->later_results, name) ?:
							   find_last(variables->named_results, name);
}

/* An inner block's variable hides an outer one's. */
const struct c_variable *find_in_scope(const struct site_scope *scope, const char *name)
{
	return find_result(scope, name) ?: find_last(scope->variables.all, name);
}

static const char *list_variables(struct arena *arena, const struct site_scope *scope)
{
	enum {
		MOST_LISTED = 12
	};
	GString *text = g_string_new(NULL);
	uint32_t listed = 0;

	LIST_FOR_EACH(variable, scope->variables.all)
		if (!variable.problem && *variable.name && listed++ < MOST_LISTED)
			g_string_append_printf(text, "%s$%s", text->len ? ", " : "it has ",
					       variable.name);
	g_string_append(text, listed > MOST_LISTED ? ", and more that -L lists" : "");

	const char *kept = arena_take_string(arena, text);

	return listed ? kept : NULL;
}

static void report_no_variable(struct lowering *lowering, const char *name, struct location at)
{
	const struct site_scope *scope = scope_of(lowering);
	struct suggestion suggestion = { .wanted = name };
	const char *probe =
		lowering->handler ? lowering->handler->sites.items[0]->name : "this probe";
	struct diagnostic *error =
		semantic_error(lowering->compilation, at, "%s has no variable $%s", probe, name);

	LIST_FOR_EACH(variable, scope->variables.all)
		suggestion_offer(&suggestion, variable.name);
	if (!strcmp(name, "return") && (scope->binary || !scope->variables.problem))
		error->hint = scope->has_result ? "the function returns nothing" :
						  "only a .return probe has it";
	else
		error->hint = suggestion_hint(&suggestion, lowering->arena) ?:
				      scope->variables.problem		    ?:
				      list_variables(lowering->arena, scope);
	if (!scope->place || !scope->binary || scope->variables.problem)
		return;
	if (dwarf_missing_parts(scope->binary))
		error->hint =
			arena_printf(lowering->arena, "%s%spart of the DWARF cannot be read: %s",
				     error->hint ?: "", error->hint ? "; " : "",
				     dwarf_missing_parts(scope->binary));
	if (!binary_has_dwarf(scope->binary) && !suggestion.count)
		error->hint = arena_printf(lowering->arena, "%s%sfor a local or a global, %s",
					   error->hint ?: "", error->hint ? "; " : "",
					   scope->binary->dwarf_problem);
}

/* A library's own copy of a variable may be unused, so the variable is reached as its code does. */
static void follow_interposition(struct arena *arena, struct c_variable *global)
{
	const struct piece *whole = global->pieces.count == 1 ? global->pieces.items : NULL;

	if (global->binary->kind != BINARY_USER || !whole || whole->bits || !whole->in_memory ||
	    whole->formula->kind != FORMULA_ADDRESS || binary_is_program(global->binary))
		return;

	const uint64_t slot =
		binary_variable_slot(global->binary, (uint64_t)whole->formula->number);

	if (slot)
		global->pieces = whole_in(
			arena,
			formula_load(arena, formula_leaf(arena, FORMULA_ADDRESS, (int64_t)slot),
				     sizeof(slot)),
			true);
}

static bool place_of_global(struct lowering *lowering, struct binary *binary, const char *text,
			    struct location at, struct place *place, bool *found)
{
	char *file = arena_strdup(lowering->arena, text), *name = strsep(&file, "@");
	struct c_variable *global = ARENA_NEW(lowering->arena, struct c_variable);

	*found = binary_open(binary, NULL) &&
		 code_find_global(binary, name, file, scope_of(lowering)->place, global);
	if (*found)
		follow_interposition(lowering->arena, global);
	return *found && place_of_variable(lowering, global, at, place);
}

static bool place_of_name(struct lowering *lowering, const char *name, struct location at,
			  struct place *place)
{
	const struct site_scope *scope = scope_of(lowering);
	const struct c_variable *variable = find_in_scope(scope, name);
	bool found = false;

	if (find_result(scope, name) && lowering->at_entry) {
		semantic_error(lowering->compilation, at,
			       "there is no $%s yet at a function's entry", name);
		return false;
	}
	if (variable)
		return place_of_variable(lowering, variable, at, place);

	const bool placed =
		scope->place && place_of_global(lowering, scope->binary, name, at, place, &found);

	if (!found)
		report_no_variable(lowering, name, at);
	return placed;
}

struct binary *binary_named(struct compilation *compilation, const char *name, GError **error)
{
	if (!strcmp(name, "kernel"))
		return compilation->binaries->kernel;
	if (strchr(name, '<'))
		return compile_headers(compilation, name, error);

	const binary_list modules = strchr(name, '/') && !strstr(name, ".ko") ?
					    (binary_list){ 0 } :
					    kernel_find_modules(compilation->binaries, name, NULL);
	g_autofree char *program = g_find_program_in_path(name);

	if (modules.count)
		return modules.items[0];
	if (strchr(name, '/') || program)
		return find_user_file(compilation, name, error);
	fail(error, "there is no module or program '%s'", name);
	return NULL;
}

/* In Spile's own tapset, @var("name") is a long at a kernel symbol, which needs no DWARF. */
static bool place_of_symbol(struct lowering *lowering, const struct expr *var, struct place *place)
{
	struct binary *kernel = lowering->compilation->binaries->kernel;
	const char *name = var->builtin.arguments.items[0]->text;
	const struct symbol *symbol =
		binary_open(kernel, NULL) ? binary_find_symbol(kernel, name) : NULL;
	struct c_variable *global = ARENA_NEW(lowering->arena, struct c_variable);

	if (!symbol) {
		semantic_error(lowering->compilation, var->at, "the kernel has no symbol '%s'",
			       name);
		return false;
	}
	*global = (struct c_variable){ name, ctype_long(), "long", kernel,
				       .pieces = whole_in(lowering->arena,
							  formula_leaf(lowering->arena,
								       FORMULA_ADDRESS,
								       (int64_t)symbol->address),
							  true) };
	return place_of_variable(lowering, global, var->at, place);
}

static bool place_of_var(struct lowering *lowering, const struct expr *var, struct place *place)
{
	const expr_list arguments = var->builtin.arguments;
	const struct site_scope *scope = scope_of(lowering);
	const char *name = arguments.items[0]->text;
	g_autoptr(GError) error = NULL;
	bool found = false;

	if (arguments.count == 1 && find_in_scope(scope, name))
		return place_of_name(lowering, name, var->at, place);

	struct binary *binary =
		arguments.count > 1 && *arguments.items[1]->text ?
			binary_named(lowering->compilation, arguments.items[1]->text, &error) :
		scope->binary ?:
				lowering->compilation->binaries->kernel;
	const bool placed = binary && binary_open(binary, &error) &&
			    place_of_global(lowering, binary, name, var->at, place, &found);

	if (error || !binary)
		semantic_error(lowering->compilation, var->at, "%s",
			       error ? error->message : "@var names nothing to look in");
	else if (!found && !binary_has_dwarf(binary))
		semantic_error(lowering->compilation, var->at, "@var needs DWARF, and %s",
			       binary->dwarf_problem);
	else if (!found)
		semantic_error(lowering->compilation, var->at, "%s has no global '%s'",
			       binary->kind == BINARY_KERNEL ? "the kernel" : binary->name, name)
			->hint = dwarf_missing_parts(binary);
	return placed;
}

bool cast_depends_on_site(const struct expr *cast)
{
	const expr_list arguments = cast->builtin.arguments;

	return (arguments.count < 3 || !*arguments.items[2]->text) &&
	       !location_is_from(arguments.items[1]->at, SOURCE_SPILE);
}

struct type_search {
	const char *name;
	struct suggestion suggestion;
	GError *error; /* the first that any binary gave */
	struct binary *first; /* the first binary that was searched */
	struct place *place;
};

static bool search_in(struct type_search *search, struct binary *binary)
{
	if (!binary)
		return false;
	search->first = search->first ?: binary;
	search->place->type = binary_find_type(binary, search->name, &search->suggestion);
	search->place->in_user = binary->kind == BINARY_USER;
	return search->place->type;
}

/* Most types that a header declares are in the kernel's BTF, which takes no compiling. */
static bool search_named(struct compilation *compilation, struct type_search *search,
			 const char *name)
{
	struct ctype_source *btf = g_str_has_prefix(name, "kernel<") ?
					   kernel_btf(compilation->binaries->kernel, NULL) :
					   NULL;

	search->place->type = btf ? btf->find(btf, search->name) : NULL;
	search->place->in_user = false;
	return search->place->type ||
	       search_in(search,
			 binary_named(compilation, name, search->error ? NULL : &search->error));
}

static void report_no_type(struct lowering *lowering, struct type_search *search,
			   struct location at)
{
	struct binary *binary = search->first;

	if (!search->error && binary && binary_open(binary, &search->error) &&
	    binary->kind != BINARY_USER && !binary_has_dwarf(binary))
		kernel_btf(binary, &search->error);
	if (search->error || !binary)
		semantic_error(lowering->compilation, at, "%s",
			       search->error ? search->error->message :
					       "@cast names nothing to look in");
	else
		semantic_error(lowering->compilation, at, "%s has no type '%s'",
			       binary->kind == BINARY_KERNEL ? "the kernel" : binary->name,
			       search->name)
			->hint = dwarf_missing_parts(binary)				       ?:
					 suggestion_hint(&search->suggestion, lowering->arena) ?:
					 binary_has_dwarf(binary) ? NULL :
								    binary->dwarf_problem;
}

static bool is_current_task(const struct expr *pointer, const struct ctype *type)
{
	return pointer->kind == EXPR_CALL && pointer->call.function &&
	       function_traits(pointer->call.function) & TRAIT_CURRENT_TASK &&
	       !strcmp(type->name, "struct task_struct");
}

static bool place_of_cast(struct lowering *lowering, const struct expr *cast, struct place *place)
{
	struct compilation *compilation = lowering->compilation;
	const expr_list arguments = cast->builtin.arguments;
	const char *name = arguments.items[1]->text;
	struct type_search search = {
		name,
		{ .wanted = name + (g_str_has_prefix(name, "struct ") ? strlen("struct ") : 0) },
		.place = place
	};
	g_auto(GStrv) sources = g_strsplit(arguments.count > 2 && *arguments.items[2]->text ?
						   arguments.items[2]->text :
						   "kernel",
					   ":", -1);

	*place = (struct place){ .at = cast->at, .base = arguments.items[0], .is_pointee = true };

	bool found = cast_depends_on_site(cast) && search_in(&search, scope_of(lowering)->binary);

	for (char **source = sources; !found && *source; source++)
		found = search_named(compilation, &search, *source);
	if (!found)
		report_no_type(lowering, &search, arguments.items[1]->at);
	g_clear_error(&search.error);
	if (!found)
		return false;
	/* Where the type is itself a pointer, the value given is that pointer. */
	if (place->type->kind == CTYPE_POINTER)
		place->type = ctype_target(place->type);
	place->surely_mapped = is_current_task(place->base, place->type);
	return true;
}

static bool place_of_pointer(struct lowering *lowering, struct expr *value, struct place *place)
{
	const struct c_pointer pointer = pointer_of(lowering, value);
	const char *subject = value->kind == EXPR_VARIABLE ?
				      arena_printf(lowering->arena, "'%s'", value->reference.name) :
				      "this";

	*place = (struct place){ pointer.target, value->at, value, .in_user = pointer.in_user,
				 .is_pointee = true };
	if (pointer.is_ambiguous)
		semantic_error(lowering->compilation, value->at, "%s points to more than one type",
			       subject)
			->hint = "say which with @cast";
	else if (!pointer.target)
		semantic_error(lowering->compilation, value->at, "nothing tells what %s points to",
			       subject)
			->hint =
			value->kind == EXPR_VARIABLE ?
				"give it a type with @cast; or, if it is an array, declare it global" :
				"give it a type with @cast";
	else
		place->surely_mapped = is_current_task(value, pointer.target);
	return pointer.target && !pointer.is_ambiguous;
}

bool place_of_root(struct lowering *lowering, const struct expr *root, struct place *place)
{
	if (root->kind == EXPR_CONTEXT)
		return place_of_name(lowering, root->text + 1, root->at, place);
	if (expr_is_builtin(root, BUILTIN_VAR)) {
		const expr_list arguments = root->builtin.arguments;

		if (arguments.count == 1 && location_is_from(arguments.items[0]->at, SOURCE_SPILE))
			return place_of_symbol(lowering, root, place);
		return place_of_var(lowering, root, place);
	}
	if (expr_is_builtin(root, BUILTIN_CAST))
		return place_of_cast(lowering, root, place);
	return place_of_pointer(lowering, (struct expr *)root, place);
}
