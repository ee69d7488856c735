// SPDX-License-Identifier: GPL-2.0-or-later
/* Lowers @enum to a number, and @enumname to a call of a function that searches the enumerators. */
#include "lib/dwarf/dwarf_enums.h"
#include "lib/dwarf/split_dwarf.h"
#include "translator/cdata/lowering.h"
#include "translator/syntax/print_styles.h"

#include <inttypes.h>
#include <string.h>

static void report_no_enumerator(struct lowering *lowering, const struct expr *name,
				 struct binary *binary, const struct suggestion *suggestion)
{
	semantic_error(lowering->compilation, name->at, "%s has no enumerator '%s'",
		       binary->kind == BINARY_KERNEL ? "the kernel" : binary->name, name->text)
		->hint = dwarf_missing_parts(binary)			      ?:
				 suggestion_hint(suggestion, lowering->arena) ?:
				 binary_has_dwarf(binary) || binary_btf(binary) ?
				 NULL :
				 binary->dwarf_problem;
}

static bool names_its_binary(const struct expr *use)
{
	return use->builtin.arguments.count > 1 && *use->builtin.arguments.items[1]->text;
}

struct expr *lower_enum(struct lowering *lowering, const struct expr *use)
{
	struct compilation *compilation = lowering->compilation;
	const struct expr *name = use->builtin.arguments.items[0];
	const struct site_scope *scope = scope_of(lowering);
	const bool looks_at_site = enum_depends_on_site(use) && scope->binary;
	g_auto(GStrv) sources = g_strsplit(
		names_its_binary(use) ? use->builtin.arguments.items[1]->text : "kernel", ":", -1);
	struct suggestion suggestion = { .wanted = name->text };
	g_autoptr(GError) unopened = NULL;
	g_autoptr(GError) error = NULL;
	struct binary *first = NULL;
	int64_t value;

	for (char **source = sources; *source && !error; source++) {
		GError **to_open = unopened ? NULL : &unopened;
		struct binary *binary =
			looks_at_site ? scope->binary : binary_named(compilation, *source, to_open);

		if (!binary || !binary_open(binary, to_open))
			continue;
		first = first ?: binary;
		if (binary_find_enumerator(binary, scope->place, name->text,
					   lowering->is_trial ? NULL : &suggestion, &value, &error))
			return expr_number(lowering->arena, use->at, value);
	}
	if (error || unopened || !first)
		semantic_error(compilation, name->at, "%s",
			       error	? error->message :
			       unopened ? unopened->message :
					  "@enum names nothing to look in");
	else
		report_no_enumerator(lowering, name, first, &suggestion);
	return NULL;
}

static struct ctype *type_by_name(struct lowering *lowering, const struct expr *use)
{
	const struct code_place *from = scope_of(lowering)->place;
	struct ctype *near =
		from && enum_depends_on_site(use) ?
			code_find_enumeration(from, use->builtin.arguments.items[1]->text) :
			NULL;
	struct expr cast = *use;
	struct place place;

	cast.builtin.which = BUILTIN_CAST;
	return near ?: place_of_root(lowering, &cast, &place) ? place.type : NULL;
}

static struct ctype *type_of_value(struct lowering *lowering, const struct expr *value)
{
	struct lowering trial = *lowering;
	struct place place;

	trial.is_trial = true;
	if (expr_is_builtin(value, BUILTIN_ENTRY)) {
		trial.at_entry = true;
		return type_of_value(&trial, value->builtin.arguments.items[0]);
	}
	if (value->kind == EXPR_CONTEXT || expr_is_builtin(value, BUILTIN_VAR) ||
	    (value->kind == EXPR_ACCESS && !value->access.address_of && !value->access.dollars))
		return find_place(&trial, value, &place) ? place.type : NULL;
	semantic_error(lowering->compilation, value->at, "@enumname cannot tell this value's type")
		->hint = "name it, as in @enumname(value, \"enum pid_type\")";
	return NULL;
}

/* The enumeration whose names a @enumname gives. */
static struct ctype *enumeration_of(struct lowering *lowering, const struct expr *use)
{
	const expr_list arguments = use->builtin.arguments;
	const bool is_named = arguments.count > 1 && *arguments.items[1]->text;
	struct ctype *type = is_named ? type_by_name(lowering, use) :
					type_of_value(lowering, arguments.items[0]);

	if (!type)
		return NULL;

	const ctype_enumerator_list enumerators = ctype_enumerators(type);
	const struct location at = arguments.items[is_named]->at;

	if (!type->is_enum || type->kind != CTYPE_INTEGER) {
		semantic_error(lowering->compilation, at,
			       "@enumname needs an enum whose enumerators are known, not %s",
			       type->name)
			->hint = is_named ?
					 NULL :
					 "name the enum, as in @enumname(value, \"enum pid_type\")";
		return NULL;
	}
	if (type->size > sizeof(int32_t) && enumerators.count && enumerators.items[0].is_doubtful) {
		semantic_error(lowering->compilation, at,
			       "this kernel's BTF is too old to give the 64-bit values of %s",
			       type->name);
		return NULL;
	}
	return type;
}

static int compare_values(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const int64_t a = ((const struct ctype_enumerator *)left)->value,
		      b = ((const struct ctype_enumerator *)right)->value;

	return (a > b) - (a < b);
}

/*
 * The first name of each value, by value. C passes a 32-bit enum as an int or an unsigned int
 * alike, so one with its top bit set is there in both forms.
 */
static ctype_enumerator_list names_by_value(struct arena *arena, struct ctype *type)
{
	const ctype_enumerator_list declared = ctype_enumerators(type);
	ctype_enumerator_list all = { 0 }, distinct = { 0 };

	LIST_FOR_EACH(enumerator, declared) {
		LIST_APPEND(arena, all, enumerator);
		enumerator.value = enumerator.value < 0 ? (int64_t)(uint32_t)enumerator.value :
							  (int64_t)(int32_t)enumerator.value;
		if (type->size == sizeof(int32_t))
			LIST_APPEND(arena, all, enumerator);
	}
	g_qsort_with_data(all.items, (int)all.count, sizeof(*all.items), compare_values, NULL);
	LIST_FOR_EACH(enumerator, all)
		if (!distinct.count || distinct.items[distinct.count - 1].value != enumerator.value)
			LIST_APPEND(arena, distinct, enumerator);
	return distinct;
}

static struct expr *in_decimal(struct arena *arena, struct expr *value)
{
	struct expr *print = expr_create(arena, EXPR_PRINT, value->at);

	print->print.style = print_style_find("sprintf");
	print->print.text = "%d";
	LIST_APPEND(arena, print->print.arguments, value);
	return print;
}

static struct expr *read_parameter(struct arena *arena, struct variable *parameter)
{
	struct expr *read = expr_variable(arena, parameter->at, parameter->name);

	read->reference.variable = parameter;
	return read;
}

/* A binary search that returns the parameter's name, and falls through if it has none. */
static struct stmt *search_among(struct arena *arena, struct variable *parameter,
				 const struct ctype_enumerator *names, uint32_t count)
{
	const struct location at = parameter->at;
	const uint32_t half = count / 2;
	struct expr *test =
		expr_binary(arena, at, half ? OP_LESS : OP_EQUAL, read_parameter(arena, parameter),
			    expr_number(arena, at, names[half].value));

	if (half)
		return stmt_if(arena, at, test, search_among(arena, parameter, names, half),
			       search_among(arena, parameter, names + half, count - half));
	return stmt_if(arena, at, test,
		       stmt_with_operand(arena, STMT_RETURN, at,
					 expr_text(arena, EXPR_STRING, at, names->name)),
		       NULL);
}

/* A name that two enumerations share only if their enumerators are the same. To be freed. */
static char *naming_function_name(struct ctype *type)
{
	const ctype_enumerator_list enumerators = ctype_enumerators(type);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%" PRIu64, type->size);
	LIST_FOR_EACH(enumerator, enumerators)
		g_string_append_printf(text, " %s=%" PRId64, enumerator.name, enumerator.value);

	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);

	return g_strdup_printf("__enumname_%.16s", digest);
}

static struct function *naming_function(struct lowering *lowering, struct ctype *type,
					struct location at)
{
	struct arena *arena = lowering->arena;
	g_autofree char *name = naming_function_name(type);

	LIST_FOR_EACH(known, lowering->program->functions)
		if (!strcmp(known->name, name))
			return known;

	const ctype_enumerator_list names = names_by_value(arena, type);
	struct function *function = ARENA_NEW(arena, struct function);
	struct variable *parameter = ARENA_NEW(arena, struct variable);

	*parameter = (struct variable){ "value", at, SCOPE_PARAMETER, .type = TYPE_NUMBER };
	*function = (struct function){ arena_strdup(arena, name), at, .type = TYPE_STRING };
	LIST_APPEND(arena, function->parameters, parameter);
	function->routine.body = stmt_sequence(
		arena,
		names.count ? search_among(arena, parameter, names.items, names.count) : NULL,
		stmt_with_operand(arena, STMT_RETURN, at,
				  in_decimal(arena, read_parameter(arena, parameter))));
	lowering->compilation->node_count += stmt_node_count(function->routine.body, UINT64_MAX);
	LIST_APPEND(arena, lowering->program->functions, function);
	return function;
}

struct expr *lower_enumname(struct lowering *lowering, const struct expr *use)
{
	struct ctype *type = enumeration_of(lowering, use);
	struct expr *value = use->builtin.arguments.items[0];

	if (!type)
		return NULL;
	if (lowering->is_trial)
		return in_decimal(lowering->arena, value);

	struct expr *call = expr_create(lowering->arena, EXPR_CALL, use->at);

	call->call.function = naming_function(lowering, type, use->at);
	call->call.name = call->call.function->name;
	LIST_APPEND(lowering->arena, call->call.arguments, value);
	return call;
}

bool enum_depends_on_site(const struct expr *use)
{
	if (expr_is_builtin(use, BUILTIN_ENUM))
		return !names_its_binary(use) &&
		       !location_is_from(use->builtin.arguments.items[0]->at, SOURCE_SPILE);
	return expr_is_builtin(use, BUILTIN_ENUMNAME) &&
	       (use->builtin.arguments.count == 1 || cast_depends_on_site(use));
}

void describe_enum_use(struct compilation *compilation, struct probe_site *site,
		       const struct expr *use, GString *out)
{
	struct handler handler = { .sites = { &site, 1 } };
	struct lowering trial = { .compilation = compilation,
				  .arena = compilation->arena,
				  .handler = &handler,
				  .is_trial = true };
	struct diagnostic **outer = compilation->diagnostics.deferred, *ignored = NULL;

	compilation->diagnostics.deferred = &ignored;
	if (expr_is_builtin(use, BUILTIN_ENUM)) {
		const struct expr *number = lower_enum(&trial, use);

		if (number)
			g_string_append_printf(out, "%" PRId64, number->number);
	} else {
		struct ctype *type = enumeration_of(&trial, use);
		g_autofree char *name = type ? naming_function_name(type) : NULL;

		g_string_append(out, name ?: "");
	}
	compilation->diagnostics.deferred = outer;
	g_string_append_c(out, '|');
}
