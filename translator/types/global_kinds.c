// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/types/global_kinds.h"

#include "runtime/common/histogram.h"
#include "translator/syntax/walk.h"

#include <inttypes.h>

enum {
	LARGEST_SHIFT = 62,
	ANY_KEYS = -1
};

/* What one use of a global implies about its values. */
enum content {
	HOLDS_ANYTHING,
	HOLDS_VALUES,
	HOLDS_AGGREGATES
};

struct finder {
	struct walker walker;
	struct compilation *compilation;
	/*
	 * By variable, the use that decided its count of keys, and the use that decided whether it
	 * holds aggregates.
	 */
	GHashTable *first_keyed, *first_filled;
};

static const char *describe_keys(struct arena *arena, uint32_t count)
{
	return count ? arena_printf(arena, "an array with %u key%s", count, count == 1 ? "" : "s") :
		       "a scalar";
}

static void report_conflict(struct finder *finder, const struct expr *reference, const char *here,
			    const char *there, const struct expr *other)
{
	struct diagnostic *error = semantic_error(finder->compilation, reference->at,
						  "'%s' is used as %s here, but it is %s",
						  reference->reference.name, here, there);

	error->related_at = other ? other->at : reference->reference.variable->at;
	error->related_message = other ? "that use is here" : "it is declared here";
}

static void settle_keys(struct finder *finder, const struct expr *reference, uint32_t count)
{
	struct arena *arena = finder->compilation->arena;
	struct variable *variable = reference->reference.variable;
	const struct expr *first = g_hash_table_lookup(finder->first_keyed, variable);

	if (count > SPILE_MOST_KEYS) {
		semantic_error(finder->compilation, reference->at,
			       "an array may have %d keys, not %u", SPILE_MOST_KEYS, count);
	} else if (count ? variable->initial != NULL : variable->size || variable->wraps) {
		report_conflict(finder, reference, describe_keys(arena, count),
				count ? "a scalar" : "an array", NULL);
	} else if (!first) {
		g_hash_table_insert(finder->first_keyed, variable, (void *)reference);
		variable->key_count = count;
	} else if (variable->key_count != count) {
		report_conflict(finder, reference, describe_keys(arena, count),
				describe_keys(arena, variable->key_count), first);
	}
}

static void settle_content(struct finder *finder, const struct expr *reference, bool aggregates)
{
	struct variable *variable = reference->reference.variable;
	const struct expr *first = g_hash_table_lookup(finder->first_filled, variable);

	if (!first && !(aggregates && variable->initial)) {
		g_hash_table_insert(finder->first_filled, variable, (void *)reference);
		if (aggregates)
			variable->type = TYPE_AGGREGATE;
	} else if (aggregates != (variable->type == TYPE_AGGREGATE)) {
		report_conflict(finder, reference, aggregates ? "an aggregate" : "a plain value",
				aggregates ?
					"a plain value" :
					"an aggregate, to be read with @count, @sum and the like",
				first);
	}
}

static void note_use(struct finder *finder, const struct expr *reference, int64_t key_count,
		     enum content content)
{
	if (reference->reference.variable->scope != SCOPE_GLOBAL) {
		if (key_count > 0 || content == HOLDS_AGGREGATES)
			semantic_error(finder->compilation, reference->at,
				       "%s must be global, and '%s' is not",
				       key_count > 0 ? "an array" : "an aggregate",
				       reference->reference.name)
				->hint = arena_printf(finder->compilation->arena,
						      "declare it with 'global %s'",
						      reference->reference.name);
		return;
	}
	if (key_count != ANY_KEYS)
		settle_keys(finder, reference, (uint32_t)key_count);
	if (content != HOLDS_ANYTHING)
		settle_content(finder, reference, content == HOLDS_AGGREGATES);
}

static void walk_keys(struct finder *finder, expr_list keys)
{
	for (uint32_t i = 0; i < keys.count; i++)
		if (keys.items[i]->kind != EXPR_WILDCARD)
			walk_expr(&finder->walker, &keys.items[i]);
}

/* Notes that `user` takes `place` as an aggregate. Returns its variable, or NULL after an error. */
static struct variable *note_aggregate(struct finder *finder, struct expr *place, const char *user)
{
	const struct expr *reference = expr_base_variable(place);

	if (!reference) {
		semantic_error(finder->compilation, place->at,
			       "%s needs a global or an array's element", user);
		return NULL;
	}
	note_use(finder, reference, reference == place ? 0 : place->element.keys.count,
		 HOLDS_AGGREGATES);
	for (uint32_t i = 0; reference != place && i < place->element.keys.count; i++)
		walk_expr(&finder->walker, &place->element.keys.items[i]);
	return reference->reference.variable;
}

static void note_shift(struct finder *finder, struct variable *variable,
		       const struct expr *variance)
{
	const expr_list arguments = variance->builtin.arguments;
	const int64_t shift = arguments.count > 1 ? arguments.items[1]->number : 0;

	if (shift < 0 || shift > LARGEST_SHIFT)
		semantic_error(finder->compilation, variance->at,
			       "the shift of @variance must be from 0 to %d", LARGEST_SHIFT);
	else if (variable->aggregate.has_shift && variable->aggregate.shift != shift)
		semantic_error(finder->compilation, variance->at,
			       "'%s' can have only one shift for @variance, and has %u",
			       variable->name, variable->aggregate.shift);
	else
		variable->aggregate.shift = (uint32_t)shift;
	variable->aggregate.has_shift = true;
}

/* The language has no fractions, so it reads 99.9 as two numbers that are joined like strings. */
static bool looks_like_a_fraction(const struct expr *expr)
{
	return expr->kind == EXPR_BINARY && expr->binary.op == OP_CONCATENATE &&
	       expr->binary.left->kind == EXPR_NUMBER && expr->binary.right->kind == EXPR_NUMBER;
}

static void check_percentile(struct finder *finder, struct expr *percentile)
{
	struct expr **slot = &percentile->builtin.arguments.items[1];
	const struct expr *part = *slot;
	const int64_t whole = percentile_whole(percentile);

	if (whole < 1 || whole > SPILE_LARGEST_WHOLE)
		semantic_error(finder->compilation, percentile->builtin.arguments.items[2]->at,
			       "the third argument of @percentile must be from 1 to %d",
			       SPILE_LARGEST_WHOLE);
	else if (looks_like_a_fraction(part))
		semantic_error(finder->compilation, part->at, "@percentile needs a whole number")
			->hint = "write the 99.9th percentile as @percentile(x, 999, 1000)";
	else if (part->kind == EXPR_NUMBER && (part->number < 0 || part->number > whole))
		semantic_error(finder->compilation, part->at,
			       "@percentile needs a number from 0 to %" PRId64 ", not %" PRId64,
			       whole, part->number);
	walk_expr(&finder->walker, slot);
}

static bool read_linear(struct finder *finder, const struct expr *histogram,
			struct aggregate_use *use)
{
	struct expr *const *arguments = histogram->builtin.arguments.items;
	const int64_t start = arguments[1]->number, stop = arguments[2]->number,
		      step = arguments[3]->number;

	if (step <= 0 || stop < start) {
		semantic_error(
			finder->compilation, histogram->at,
			"@hist_linear needs a start, a stop that is no smaller, and a positive step");
		return false;
	}

	const uint64_t steps = ((uint64_t)stop - (uint64_t)start) / (uint64_t)step;

	if (steps > SPILE_MOST_BUCKETS - 3) {
		semantic_error(finder->compilation, histogram->at,
			       "a histogram may span %d steps, not %" PRIu64
			       ": make the step larger",
			       SPILE_MOST_BUCKETS - 3, steps);
		return false;
	}
	use->start = start;
	use->step = step;
	use->bucket_count = (uint32_t)steps + 3;
	return true;
}

static void note_histogram(struct finder *finder, struct variable *variable,
			   const struct expr *histogram)
{
	struct aggregate_use *known = &variable->aggregate, use = *known;

	use.start = use.step = 0;
	use.bucket_count = SPILE_MOST_BUCKETS;
	if (histogram->builtin.which == BUILTIN_HIST_LINEAR &&
	    !read_linear(finder, histogram, &use))
		return;
	if (known->bucket_count && (known->start != use.start || known->step != use.step ||
				    known->bucket_count != use.bucket_count))
		semantic_error(finder->compilation, histogram->at,
			       "'%s' can have only one histogram, and has another", variable->name)
			->hint = "put the values in a second aggregate too";
	else
		*known = use;
}

static void note_reading(struct finder *finder, struct expr *builtin)
{
	const enum builtin which = builtin->builtin.which;
	struct variable *variable =
		note_aggregate(finder, builtin->builtin.arguments.items[0], builtins[which].name);

	if (variable && expr_is_histogram(builtin))
		note_histogram(finder, variable, builtin);
	else if (variable)
		variable->aggregate.extractors |= 1U << which;
	if (variable && which == BUILTIN_VARIANCE)
		note_shift(finder, variable, builtin);
	if (which == BUILTIN_PERCENTILE)
		check_percentile(finder, builtin);
}

static void note_collection(struct finder *finder, struct expr *base, uint32_t key_count,
			    enum content content)
{
	if (base->kind == EXPR_VARIABLE) {
		note_use(finder, base, key_count, content);
		return;
	}
	note_reading(finder, base);
	if (key_count != 1)
		semantic_error(finder->compilation, base->at, "a histogram has one index, not %u",
			       key_count);
}

/*
 * A local is never an array, but it can point to C data. So `local[i]` becomes an access to that.
 */
static void index_as_c_data(struct arena *arena, struct expr *expr)
{
	struct expr *base = expr->element.base, *index = expr->element.keys.items[0];

	if (base->kind != EXPR_VARIABLE || base->reference.variable->scope == SCOPE_GLOBAL ||
	    expr->element.keys.count != 1)
		return;
	*expr = (struct expr){ EXPR_ACCESS, .at = expr->at, .access.base = base };
	LIST_APPEND(arena, expr->access.steps, ((struct access_step){ NULL, index, index->at }));
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct expr *expr = *slot;

	if (expr->kind == EXPR_ELEMENT)
		index_as_c_data(finder->compilation->arena, expr);
	if (expr->kind == EXPR_VARIABLE) {
		note_use(finder, expr, 0, HOLDS_VALUES);
	} else if (expr->kind == EXPR_WILDCARD) {
		semantic_error(
			finder->compilation, expr->at,
			"'*' can be a key only for 'in', 'delete' and 'foreach' on an array");
	} else if (expr->kind == EXPR_MEMBERSHIP && expr->element.base->kind == EXPR_VARIABLE) {
		note_use(finder, expr->element.base, expr->element.keys.count, HOLDS_ANYTHING);
		walk_keys(finder, expr->element.keys);
	} else if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MEMBERSHIP) {
		note_collection(finder, expr->element.base, expr->element.keys.count, HOLDS_VALUES);
		for (uint32_t i = 0; i < expr->element.keys.count; i++)
			walk_expr(walker, &expr->element.keys.items[i]);
	} else if (expr->kind == EXPR_ASSIGN && expr->binary.op == OP_ACCUMULATE) {
		note_aggregate(finder, expr->binary.left, "<<<");
		walk_expr(walker, &expr->binary.right);
	} else if (expr->kind == EXPR_BUILTIN &&
		   (builtin_is_extractor(expr->builtin.which) || expr_is_histogram(expr))) {
		note_reading(finder, expr);
	} else if (expr->kind == EXPR_EMBEDDED) {
		LIST_FOR_EACH(read, expr->embedded.reads)
			note_use(finder, read, ANY_KEYS, HOLDS_VALUES);
		LIST_FOR_EACH(written, expr->embedded.writes)
			note_use(finder, written, ANY_KEYS, HOLDS_VALUES);
	} else {
		walk_expr_children(walker, expr);
	}
}

static void find_in_foreach(struct finder *finder, struct stmt *stmt)
{
	struct expr *base = stmt->each.base;
	const enum builtin extractor = stmt->each.sort.extractor;

	note_collection(finder, base, stmt->each.keys.count,
			extractor	 ? HOLDS_AGGREGATES :
			stmt->each.value ? HOLDS_VALUES :
					   HOLDS_ANYTHING);
	if (base->kind == EXPR_VARIABLE && stmt->each.value && extractor)
		note_use(finder, base, ANY_KEYS, HOLDS_VALUES);
	if (base->kind == EXPR_VARIABLE && extractor)
		base->reference.variable->aggregate.extractors |= 1U << extractor;
	if (stmt->each.slice.count && base->kind != EXPR_VARIABLE)
		semantic_error(finder->compilation, base->at, "a histogram cannot be sliced");
	else if (stmt->each.slice.count)
		note_use(finder, base, stmt->each.slice.count, HOLDS_ANYTHING);
	walk_expr(&finder->walker, &stmt->each.value);
	walk_keys(finder, stmt->each.keys);
	walk_keys(finder, stmt->each.slice);
	walk_expr(&finder->walker, &stmt->each.limit);
	walk_stmt(&finder->walker, &stmt->each.body);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct stmt *stmt = *slot;
	const struct expr *deleted =
		stmt->kind == STMT_DELETE ? expr_base_variable(stmt->operand) : NULL;

	if (deleted && deleted != stmt->operand) {
		note_use(finder, deleted, stmt->operand->element.keys.count, HOLDS_ANYTHING);
		walk_keys(finder, stmt->operand->element.keys);
	} else if (stmt->kind == STMT_FOREACH) {
		find_in_foreach(finder, stmt);
	} else if (!deleted) {
		walk_stmt_children(walker, stmt);
	}
}

bool classify_globals(struct compilation *compilation, struct program *program)
{
	g_autoptr(GHashTable) first_keyed = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) first_filled = g_hash_table_new(NULL, NULL);
	struct finder finder = {
		{ find_in_expr, find_in_stmt }, compilation, first_keyed, first_filled
	};
	const uint32_t errors_before = compilation->diagnostics.error_count;

	program_walk(program, &finder.walker);
	return compilation->diagnostics.error_count == errors_before;
}
