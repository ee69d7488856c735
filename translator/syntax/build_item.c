// SPDX-License-Identifier: GPL-2.0-or-later
/* The grammar's actions for a file's definitions: globals, functions, probes and aliases. */
#include "translator/syntax/build.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/printer.h"

#include <string.h>

void build_top_level_c(struct parser *parser, const struct token *code)
{
	LIST_APPEND(parser->compilation->arena, parser->file->embedded,
		    build_embedded(parser, code));
}

void build_embedded_body(struct parser *parser, struct function *function, const struct token *code)
{
	function->embedded = build_embedded(parser, code);
	function->embedded->embedded.is_body = true;
	function->routine.body = stmt_with_operand(parser->compilation->arena, STMT_RETURN,
						   code->at, function->embedded);
}

static struct variable *create_variable(struct parser *parser, const struct token *name,
					enum variable_scope scope, enum value_type type)
{
	struct variable *variable = ARENA_NEW(parser->compilation->arena, struct variable);

	*variable = (struct variable){
		.name = name->text, .at = name->at, .scope = scope, .type = type
	};
	return variable;
}

static int64_t positive_literal(struct parser *parser, const struct expr *literal, const char *what)
{
	if (literal && literal->kind == EXPR_NUMBER && literal->number > 0 &&
	    literal->number <= INT32_MAX)
		return literal->number;
	if (literal)
		parse_error(parser->compilation, literal->at, "%s must be a number from 1 to %d",
			    what, INT32_MAX);
	return 0;
}

struct variable *build_global(struct parser *parser, const struct token *name, bool wraps,
			      const struct expr *size, struct expr *initial)
{
	struct variable *global =
		create_variable(parser, name, SCOPE_GLOBAL, initial ? initial->type : TYPE_UNKNOWN);

	global->wraps = wraps;
	global->size = positive_literal(parser, size, "an array's size");
	global->initial = initial;
	return global;
}

void build_globals(struct parser *parser, variable_list globals, bool is_private)
{
	LIST_FOR_EACH(global, globals) {
		global->is_private = is_private;
		LIST_APPEND(parser->compilation->arena, parser->file->globals, global);
	}
}

struct variable *build_parameter(struct parser *parser, const struct token *name,
				 enum value_type type)
{
	return create_variable(parser, name, SCOPE_PARAMETER, type);
}

struct function *build_function(struct parser *parser, const struct token *name,
				enum value_type type, variable_list parameters,
				const struct expr *priority)
{
	struct function *function = ARENA_NEW(parser->compilation->arena, struct function);

	function->name = name->text;
	function->at = name->at;
	function->type = type;
	function->parameters = parameters;
	function->priority = positive_literal(parser, priority, "a function's priority");
	return function;
}

static void report_mismatch(struct parser *parser, const struct function *function,
			    const struct intrinsic *intrinsic)
{
	struct arena *arena = parser->compilation->arena;
	struct function *wanted = intrinsic_declare(arena, intrinsic);
	GString *hint = g_string_new("intrinsics.def makes it: ");

	wanted->name = function->name;
	print_function_head(hint, wanted);
	parse_error(parser->compilation, function->at,
		    "the declaration of '%s' does not have the types of the intrinsic '%s'",
		    function->name, intrinsic->name)
		->hint = arena_take_string(arena, hint);
}

/* Only Spile's own tapset may name an intrinsic, since some trust their arguments. */
void build_runtime_body(struct parser *parser, struct function *function, const struct token *name,
			expr_list arguments)
{
	struct compilation *compilation = parser->compilation;

	if (strcmp(name->text, "@runtime") != 0 || !location_is_from(name->at, SOURCE_SPILE)) {
		parse_error(compilation, name->at, "expected '{' or '%%{', found '%s'", name->text);
		return;
	}
	if (arguments.count != 1 || arguments.items[0]->kind != EXPR_STRING) {
		parse_error(compilation, name->at, "@runtime takes only the name of an intrinsic");
		return;
	}
	function->intrinsic = intrinsic_find(arguments.items[0]->text);
	if (!function->intrinsic)
		parse_error(compilation, arguments.items[0]->at,
			    "intrinsics.def has no intrinsic '%s'", arguments.items[0]->text);
	else if (!intrinsic_fits(function->intrinsic, function))
		report_mismatch(parser, function, function->intrinsic);
}

void build_add_function(struct parser *parser, struct function *function, bool is_private)
{
	function->is_private = is_private;
	LIST_APPEND(parser->compilation->arena, parser->file->functions, function);
}

void build_probe(struct parser *parser, point_list points, struct stmt *body)
{
	struct probe *probe = ARENA_NEW(parser->compilation->arena, struct probe);

	*probe = (struct probe){ points, body };
	LIST_APPEND(parser->compilation->arena, parser->file->probes, probe);
}

void build_alias(struct parser *parser, point_list names, point_list points, struct stmt *prologue,
		 struct stmt *epilogue)
{
	struct alias *alias = ARENA_NEW(parser->compilation->arena, struct alias);

	if (names.count > 1)
		parse_error(parser->compilation, names.items[1]->at,
			    "an alias can have only one name");
	if (names.items[0]->optional)
		parse_error(parser->compilation, names.items[0]->at,
			    "an alias's name cannot have '?' or '!'");
	if (prologue)
		prologue->is_alias_body = true;
	if (epilogue)
		epilogue->is_alias_body = true;
	*alias = (struct alias){ names.items[0], points, prologue, epilogue };
	LIST_APPEND(parser->compilation->arena, parser->file->aliases, alias);
}
