// SPDX-License-Identifier: GPL-2.0-or-later
/* The grammar's actions for statements. */
#include "runtime/common/values.h"
#include "translator/syntax/build.h"

struct stmt *build_loop(struct parser *parser, const struct token *keyword, struct expr *start,
			struct expr *condition, struct expr *step, struct stmt *body)
{
	struct stmt *stmt = stmt_create(parser->compilation->arena, STMT_FOR, keyword->at);

	stmt->loop.start = start;
	stmt->loop.condition = condition;
	stmt->loop.step = step;
	stmt->loop.body = body;
	return stmt;
}

struct stmt *build_try(struct parser *parser, const struct token *keyword, struct stmt *body,
		       struct expr *message, struct stmt *handler)
{
	struct stmt *stmt = stmt_create(parser->compilation->arena, STMT_TRY, keyword->at);

	stmt->attempt.body = body;
	stmt->attempt.message = message;
	stmt->attempt.handler = handler;
	return stmt;
}

static void set_sort(struct parser *parser, struct stmt *each, struct sort_order sort,
		     const struct token *direction)
{
	if (!direction)
		return;
	if (each->each.sort.by != SORT_NONE)
		parse_error(parser->compilation, direction->at,
			    "foreach can sort by only one thing");
	each->each.sort = sort;
	each->each.sort.descending = direction->kind == '-';
}

struct stmt *build_each_key(struct parser *parser, struct stmt *each, struct expr *key,
			    const struct token *direction)
{
	if (!each)
		each = stmt_create(parser->compilation->arena, STMT_FOREACH, key->at);
	set_sort(parser, each, (struct sort_order){ .by = SORT_KEY, .key = each->each.keys.count },
		 direction);
	LIST_APPEND(parser->compilation->arena, each->each.keys, key);
	return each;
}

struct stmt *build_each_value(struct parser *parser, struct stmt *each, struct expr *value,
			      const struct token *direction)
{
	each->each.value = value;
	set_sort(parser, each, (struct sort_order){ .by = SORT_VALUE }, direction);
	return each;
}

struct stmt *build_each_base(struct parser *parser, struct stmt *each, struct expr *base,
			     expr_list slice, const struct token *extractor,
			     const struct token *direction)
{
	const enum builtin which = extractor ? builtin_find(extractor->text, false) : BUILTIN_NONE;

	if (extractor && (!builtin_is_extractor(which) || which == BUILTIN_PERCENTILE))
		parse_error(parser->compilation, extractor->at, "foreach cannot sort by '%s'",
			    extractor->text)
			->hint =
			"it can sort by @count, @sum, @min, @max, @avg, @variance or, as in @percentile(99), a percentile";
	each->each.base = base;
	each->each.slice = slice;
	set_sort(parser, each, (struct sort_order){ .by = SORT_VALUE, .extractor = which },
		 direction);
	return each;
}

struct stmt *build_each_percentile(struct parser *parser, struct stmt *each, struct expr *base,
				   expr_list slice, const struct token *extractor,
				   expr_list arguments, const struct token *direction)
{
	int64_t numbers[] = { -1, 100 };
	bool is_valid = arguments.count <= G_N_ELEMENTS(numbers);

	for (uint32_t i = 0; is_valid && i < arguments.count; i++)
		numbers[i] =
			arguments.items[i]->kind == EXPR_NUMBER ? arguments.items[i]->number : -1;

	const struct sort_order sort = { SORT_VALUE, .extractor = BUILTIN_PERCENTILE,
					 .part = numbers[0], .whole = numbers[1] };

	if (builtin_find(extractor->text, false) != BUILTIN_PERCENTILE)
		parse_error(parser->compilation, extractor->at,
			    "in a foreach's sort, only @percentile takes arguments");
	else if (!is_valid || sort.part < 0 || sort.part > sort.whole || sort.whole < 1 ||
		 sort.whole > SPILE_LARGEST_WHOLE)
		parse_error(parser->compilation, extractor->at,
			    "a sort's @percentile needs a literal number from 0 to 100")
			->hint = "for a finer step, add the whole, as in @percentile(999, 1000)";
	each->each.base = base;
	each->each.slice = slice;
	set_sort(parser, each, sort, direction);
	return each;
}
