// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/build.h"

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

static uint32_t trait_named(const struct expr *name)
{
	static const char *const names[] = { "pure",
					     "fails",
					     "internal",
					     "current task",
					     "reads match",
					     "reads names",
					     "stack",
					     "user stack",
					     "stack table",
					     "symbols",
					     "lines",
					     "kernel lines",
					     "gives addresses",
					     "takes addresses",
					     "own place",
					     "follows target",
					     "triggers",
					     "guru",
					     "profiles",
					     "python",
					     "slow" };

	for (uint32_t i = 0; name->kind == EXPR_STRING && i < G_N_ELEMENTS(names); i++)
		if (!strcmp(name->text, names[i]))
			return 1U << i;
	return 0;
}

/* Only Spile's own tapset may name runtime functions: nothing checks what they are called with. */
void build_runtime_body(struct parser *parser, struct function *function, const struct token *name,
			expr_list arguments)
{
	if (strcmp(name->text, "@runtime") != 0 || !location_is_from(name->at, SOURCE_SPILE) ||
	    !arguments.count || arguments.items[0]->kind != EXPR_STRING) {
		parse_error(parser->compilation, name->at, "expected '{' or '%%{', found '%s'",
			    name->text);
		return;
	}
	function->runtime_symbol = arguments.items[0]->text;
	for (uint32_t i = 1; i < arguments.count; i++) {
		if (!trait_named(arguments.items[i]))
			parse_error(parser->compilation, arguments.items[i]->at, "unknown trait");
		function->runtime_traits |= trait_named(arguments.items[i]);
	}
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
