// SPDX-License-Identifier: GPL-2.0-or-later
/* The grammar's actions for expressions. */
#include "lib/base/suggest.h"
#include "runtime/common/format.h"
#include "translator/syntax/build.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/print_styles.h"
#include "translator/syntax/walk.h"

#include <string.h>

/*
 * The passes recurse, and a long chain such as a+b+c... makes a deep tree without filling the
 * parser's stack. So the height has a limit of its own.
 */
enum {
	TALLEST_EXPRESSION = 2000
};

struct height_finder {
	struct walker walker;
	uint16_t tallest;
};

static void note_child_height(struct walker *walker, struct expr **slot)
{
	struct height_finder *finder = (struct height_finder *)walker;

	finder->tallest = MAX(finder->tallest, (*slot)->height);
}

/* Sets a new node's height from its children's. Returns NULL, after an error, if it is too tall. */
static struct expr *with_height(struct parser *parser, struct expr *expr)
{
	struct height_finder finder = { { .on_expr = note_child_height }, 0 };

	walk_expr_children(&finder.walker, expr);
	expr->height = (uint16_t)(finder.tallest + 1);
	if (expr->height <= TALLEST_EXPRESSION)
		return expr;
	parse_error(parser->compilation, expr->at,
		    "an expression may be nested %d deep, and this one is deeper",
		    TALLEST_EXPRESSION);
	return NULL;
}

static struct expr *create(const struct parser *parser, enum expr_kind kind,
			   const struct token *token)
{
	return expr_create(parser->compilation->arena, kind, token->at);
}

struct expr *build_number(struct parser *parser, const struct token *number)
{
	struct expr *expr = expr_number(parser->compilation->arena, number->at, number->number);
	struct shared_enumerator enumerator;

	if (number->text[0] == '@' && shared_enumerator_find(number->text + 1, &enumerator))
		expr->shared_enum = enumerator.shared_enum;
	return expr;
}

struct expr *build_variable(struct parser *parser, const struct token *name)
{
	if (print_style_find(name->text))
		parse_error(parser->compilation, name->at, "expected '(' after '%s'", name->text);
	return expr_variable(parser->compilation->arena, name->at, name->text);
}

static void require_guru(struct parser *parser, struct location at, const char *what)
{
	if (location_is_from(at, SOURCE_USER) && !parser->compilation->options->guru)
		parse_error(parser->compilation, at,
			    "%s needs guru mode, since it can crash the kernel", what)
			->hint = "give -g if you trust this script; --vm tries it in a guest";
}

struct expr *build_embedded(struct parser *parser, const struct token *code)
{
	require_guru(parser, code->at, "embedded C");
	return expr_embedded(parser->compilation->arena, code->at, code->text);
}

struct expr *build_negative(struct parser *parser, const struct token *number)
{
	if (number->number < 0 && number->number != INT64_MIN)
		parse_error(parser->compilation, number->at, "the number -%.40s is out of range",
			    number->text);
	return expr_number(parser->compilation->arena, number->at,
			   (int64_t)(0 - (uint64_t)number->number));
}

struct expr *build_unary(struct parser *parser, const struct token *token, enum operation op,
			 struct expr *operand)
{
	if (op == OP_NEGATE && operand->kind == EXPR_NUMBER && !operand->parenthesized) {
		operand->number = (int64_t)(0 - (uint64_t)operand->number);
		return operand;
	}
	return with_height(parser, expr_unary(parser->compilation->arena, token->at, op, operand));
}

struct expr *build_step(struct parser *parser, const struct token *op, struct expr *operand,
			bool postfix)
{
	struct expr *expr = expr_unary(parser->compilation->arena, op->at, op->op, operand);

	expr->kind = EXPR_STEP;
	expr->unary.postfix = postfix;
	return with_height(parser, expr);
}

struct expr *build_binary(struct parser *parser, struct expr *left, const struct token *op,
			  struct expr *right)
{
	return with_height(parser,
			   expr_binary(parser->compilation->arena, op->at, op->op, left, right));
}

struct expr *build_assignment(struct parser *parser, struct expr *left, const struct token *op,
			      struct expr *right)
{
	/* Before SystemTap 4.0, `a ? b : c = d` assigned to c. */
	if (left->kind == EXPR_TERNARY && !left->parenthesized &&
	    options_predate(parser->compilation->options, "4.0")) {
		left->ternary.otherwise =
			build_assignment(parser, left->ternary.otherwise, op, right);
		return left->ternary.otherwise ? with_height(parser, left) : NULL;
	}

	struct expr *expr = build_binary(parser, left, op, right);

	if (expr)
		expr->kind = EXPR_ASSIGN;
	return expr;
}

struct expr *build_ternary(struct parser *parser, struct expr *condition, const struct token *op,
			   struct expr *then, struct expr *otherwise)
{
	struct expr *expr = create(parser, EXPR_TERNARY, op);

	expr->ternary.condition = condition;
	expr->ternary.then = then;
	expr->ternary.otherwise = otherwise;
	return with_height(parser, expr);
}

struct expr *build_membership(struct parser *parser, expr_list keys, const struct token *op,
			      struct expr *base)
{
	struct expr *expr = create(parser, EXPR_MEMBERSHIP, op);

	expr->element.base = base;
	expr->element.keys = keys;
	return with_height(parser, expr);
}

/*
 * Returns the access that the next step joins: `base` itself, unless it is in parentheses or no
 * access.
 */
static struct expr *open_access(struct parser *parser, struct expr *base)
{
	if (base->kind == EXPR_ACCESS && !base->parenthesized)
		return base;

	struct expr *access = expr_create(parser->compilation->arena, EXPR_ACCESS, base->at);

	access->access.base = base;
	return access;
}

static struct expr *add_step(struct parser *parser, struct expr *base, struct access_step step)
{
	struct expr *access = open_access(parser, base);

	if (access->access.dollars)
		parse_error(parser->compilation, step.at,
			    "nothing can follow the '$' that prints a value");
	LIST_APPEND(parser->compilation->arena, access->access.steps, step);
	return access;
}

/* The lexer takes a trailing "$" as part of a name. This splits that suffix off again. */
static const char *split_dollars(struct parser *parser, const char *name, uint8_t *dollars)
{
	const size_t leading = strspn(name, "$");
	size_t length = strlen(name);

	for (*dollars = 0; length > leading && name[length - 1] == '$'; length--)
		*dollars = (uint8_t)MIN(*dollars + 1, 2);
	return arena_strndup(parser->compilation->arena, name, length);
}

struct expr *build_context(struct parser *parser, const struct token *name)
{
	struct expr *expr = create(parser, EXPR_CONTEXT, name);
	uint8_t dollars;

	expr->text = split_dollars(parser, name->text, &dollars);
	if (dollars) {
		expr = open_access(parser, expr);
		expr->access.dollars = dollars;
	}
	return expr;
}

struct expr *build_member(struct parser *parser, struct expr *base, const struct token *member)
{
	uint8_t dollars;
	const struct access_step step = { split_dollars(parser, member->text, &dollars), NULL,
					  member->at };
	struct expr *access = add_step(parser, base, step);

	access->access.dollars = dollars;
	return with_height(parser, access);
}

struct expr *build_index(struct parser *parser, struct expr *base, const struct token *bracket,
			 expr_list keys)
{
	if (!base->parenthesized && (base->kind == EXPR_VARIABLE || expr_is_histogram(base))) {
		struct expr *element =
			expr_create(parser->compilation->arena, EXPR_ELEMENT, base->at);

		element->element.base = base;
		element->element.keys = keys;
		return with_height(parser, element);
	}
	if (keys.count > 1 || keys.items[0]->kind == EXPR_WILDCARD)
		parse_error(parser->compilation, bracket->at,
			    "C data takes a single number as its index");
	return with_height(
		parser,
		add_step(parser, base, (struct access_step){ NULL, keys.items[0], bracket->at }));
}

struct expr *build_dollars(struct parser *parser, struct expr *base, const struct token *dollars)
{
	struct expr *access = open_access(parser, base);

	access->access.dollars = (uint8_t)strlen(dollars->text);
	return with_height(parser, access);
}

struct expr *build_address(struct parser *parser, struct expr *base)
{
	struct expr *access = open_access(parser, base);

	access->access.address_of = true;
	return with_height(parser, access);
}

static void check_format(struct parser *parser, const struct expr *format)
{
	struct spile_format_piece piece;

	for (const char *at = format->text, *rest; *at; at = rest) {
		rest = spile_format_next(at, &piece);
		if (!rest) {
			const int length = (int)strspn(at + 1, "-+ #*.l0123456789") + 2;

			parse_error(parser->compilation, format->at,
				    "'%.*s' is not a conversion that printf knows", length, at)
				->hint =
				"it knows %d %i %u %x %X %o %p %c %s %b %m %M, and %% for a percent sign";
			return;
		}
	}
}

static struct expr *build_print(struct parser *parser, const struct token *name,
				const struct print_style *style, expr_list arguments)
{
	struct expr *expr = create(parser, EXPR_PRINT, name);
	const uint32_t skipped = style->has_format || style->has_delimiter;
	const uint32_t fewest = style->has_delimiter ? 3 : skipped || !style->ends_line;

	expr->print.style = style;
	expr->print.text = "";
	for (uint32_t i = skipped; i < arguments.count; i++)
		LIST_APPEND(parser->compilation->arena, expr->print.arguments, arguments.items[i]);
	if (arguments.count < fewest) {
		parse_error(parser->compilation, name->at, "%s needs %s", style->name,
			    style->has_delimiter ? "a delimiter and at least two values" :
			    style->has_format	 ? "a format" :
						   "something to print");
	} else if (skipped &&
		   (arguments.items[0]->kind != EXPR_STRING || arguments.items[0]->parenthesized)) {
		parse_error(parser->compilation, arguments.items[0]->at,
			    "the %s of %s must be a literal string",
			    style->has_format ? "format" : "delimiter", style->name);
	} else if (skipped) {
		expr->print.text = arguments.items[0]->text;
		if (style->has_format)
			check_format(parser, arguments.items[0]);
	}
	return with_height(parser, expr);
}

struct expr *build_call(struct parser *parser, const struct token *name, expr_list arguments)
{
	const struct print_style *style = print_style_find(name->text);

	if (style && (!style->channel || location_is_from(name->at, SOURCE_SPILE)))
		return build_print(parser, name, style, arguments);

	struct expr *expr = create(parser, EXPR_CALL, name);

	expr->call.name = name->text;
	expr->call.arguments = arguments;
	return with_height(parser, expr);
}

static void check_signature(struct parser *parser, const struct expr *expr)
{
	const struct builtin_info *info = &builtins[expr->builtin.which];
	const expr_list arguments = expr->builtin.arguments;
	const size_t fewest = strspn(info->signature, "ENSV"), most = strlen(info->signature);

	if (arguments.count < fewest || arguments.count > most) {
		parse_error(parser->compilation, expr->at, "%s takes %s %zu argument%s, not %u",
			    info->name,
			    fewest == most	   ? "exactly" :
			    arguments.count > most ? "at most" :
						     "at least",
			    arguments.count > most ? most : fewest, most == 1 ? "" : "s",
			    arguments.count);
		return;
	}
	for (uint32_t i = 0; i < arguments.count; i++) {
		const char wanted = g_ascii_toupper(info->signature[i]);
		const struct expr *argument = arguments.items[i];

		if (wanted == 'N' && (argument->kind != EXPR_NUMBER || argument->parenthesized))
			parse_error(parser->compilation, argument->at,
				    "%s needs a literal number here", info->name);
		if (wanted == 'S' &&
		    (argument->kind != EXPR_STRING || (!*argument->text && i < fewest)))
			parse_error(parser->compilation, argument->at,
				    "%s needs a literal string here, and not an empty one",
				    info->name);
		if (wanted == 'V' && argument->kind != EXPR_VARIABLE &&
		    argument->kind != EXPR_CONTEXT)
			parse_error(parser->compilation, argument->at, "%s needs a variable here",
				    info->name);
	}
}

struct expr *build_builtin(struct parser *parser, const struct token *name, expr_list arguments)
{
	struct expr *expr = create(parser, EXPR_BUILTIN, name);

	expr->builtin.which = builtin_find(name->text, location_is_from(name->at, SOURCE_SPILE));
	expr->builtin.arguments = arguments;
	if (builtin_needs_guru(expr->builtin.which))
		require_guru(parser, name->at, name->text);
	if (expr->builtin.which) {
		check_signature(parser, expr);
	} else {
		struct suggestion suggestion = { .wanted = name->text };

		for (enum builtin which = 0; which < BUILTIN_END; which++)
			if (!builtin_is_internal(which))
				suggestion_offer(&suggestion, builtins[which].name);
		parse_error(parser->compilation, name->at, "unknown operator or macro '%s'",
			    name->text)
			->hint = suggestion_hint(&suggestion, parser->compilation->arena);
	}
	return with_height(parser, expr);
}

struct expr *build_histogram(struct parser *parser, const struct token *name, expr_list arguments)
{
	struct expr *expr = build_builtin(parser, name, arguments);

	if (expr && expr->builtin.which && !expr_is_histogram(expr))
		parse_error(parser->compilation, name->at,
			    "expected an array or a histogram, found '%s'", name->text);
	return expr;
}
