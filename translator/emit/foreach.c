// SPDX-License-Identifier: GPL-2.0-or-later
/* foreach, over an array's entries or a histogram's buckets. */
#include "translator/emit/emitter.h"

/* `wanted` is how many entries must be in order, which a limit can make few. */
static void emit_sort(struct emitter *emitter, const struct stmt *stmt, const char *wanted)
{
	const struct variable *array = stmt->each.base->reference.variable;
	const char *name = c_global(emitter->module, array);
	const struct sort_order sort = stmt->each.sort;

	if (sort.by == SORT_NONE)
		return;
	if (sort.extractor == BUILTIN_PERCENTILE)
		emit_line(emitter, "spile_array_rank_by_percentile(c, &%s, %s, %s);", name,
			  c_number(emitter->arena, sort.part),
			  c_number(emitter->arena, sort.whole));
	else if (sort.by == SORT_VALUE && array->type == TYPE_AGGREGATE)
		emit_line(emitter, "spile_array_rank(c, &%s, %d);", name,
			  statistic_of(sort.extractor ?: BUILTIN_COUNT));
	emit_line(emitter, "spile_array_sort(c, &%s, (struct spile_field)%s, %d, %s);", name,
		  c_field_shape(emitter->module, array,
				sort.by == SORT_KEY ? sort.key : array->key_count),
		  sort.descending, wanted);
	emit_failure(emitter, stmt->at, "spile_unwinding(c)", NULL);
}

/* `left` is how many more times the body may run, or NULL. */
static void emit_limit_check(struct emitter *emitter, const char *left)
{
	if (left) {
		emit_line(emitter, "if (%s-- <= 0)", left);
		emit_line(emitter, "\tbreak;");
	}
}

static const char *emit_limit(struct emitter *emitter, const struct stmt *stmt)
{
	return stmt->each.limit ? new_number(emitter, emit_value(emitter, stmt->each.limit)) : NULL;
}

/* Opens the C loop over an array's entries, and sets the loop's variables. */
static void emit_entries_start(struct emitter *emitter, struct stmt *stmt)
{
	struct module_writer *module = emitter->module;
	const struct variable *array = stmt->each.base->reference.variable;
	const char *name = c_global(module, array);
	const uint32_t mask = slice_key_mask(stmt->each.slice);
	const char **slice = emit_copied_operands(emitter, stmt->each.slice);
	const char *left = emit_limit(emitter, stmt);

	if (array->sharing.stripe_columns) {
		emit_line(emitter, "spile_gather(c, &%s);", name);
		emit_failure(emitter, stmt->at, "spile_unwinding(c)", NULL);
	}
	emit_sort(emitter, stmt, left ?: c_number(emitter->arena, INT64_MAX));

	const char *entry =
		new_entry(emitter, c_text(emitter, "spile_entry_after(&%1$s, &%1$s.order)", name));

	emit_line(emitter, "for (; %1$s; %1$s = spile_next_turn(&%2$s, %1$s)) {", entry, name);
	/* As in SystemTap, the limit counts the entries outside a slice too. */
	emit_limit_check(emitter, left);
	if (mask) {
		emit_failure(emitter, stmt->at,
			     c_text(emitter, "!spile_work(c, spile_slice_work(&%s_shape, %s, %#x))",
				    name, c_keys(emitter->arena, array, slice), mask),
			     NULL);
		emit_line(emitter, "if (!spile_has_keys(&%s_shape, %s, %s, %#x))", name, entry,
			  c_keys(emitter->arena, array, slice), mask);
		emit_line(emitter, "\tcontinue;");
	}
	emit_iteration_start(emitter, stmt);
	for (uint32_t field = 0; field <= array->key_count; field++) {
		const struct expr *receiver =
			field < array->key_count ? stmt->each.keys.items[field] : stmt->each.value;

		if (receiver)
			emit_store(emitter, receiver->reference.variable,
				   c_field(module, array, entry, field));
	}
}

/*
 * Opens the C loop over a histogram's buckets. As in SystemTap, they come in their own order
 * whatever sort is asked for, and the variable ends one past the last.
 */
static void emit_buckets_start(struct emitter *emitter, struct stmt *stmt)
{
	const struct expr *histogram = stmt->each.base,
			  *place = histogram->builtin.arguments.items[0];
	const char **keys = place->kind == EXPR_ELEMENT ?
				    emit_copied_operands(emitter, place->element.keys) :
				    NULL;
	const char *left = emit_limit(emitter, stmt), *bucket = new_number(emitter, "0");

	emit_line(emitter, "for (; (%1$s = %2$s) < %3$u; %2$s++) {",
		  c_variable(emitter, stmt->each.keys.items[0]->reference.variable), bucket,
		  aggregate_of(histogram)->aggregate.bucket_count);
	emit_limit_check(emitter, left);
	emit_iteration_start(emitter, stmt);
	if (stmt->each.value)
		emit_store(emitter, stmt->each.value->reference.variable,
			   emit_bucket_count(emitter, histogram, keys, bucket));
}

void emit_foreach(struct emitter *emitter, struct stmt *stmt)
{
	if (stmt->each.base->kind == EXPR_VARIABLE)
		emit_entries_start(emitter, stmt);
	else
		emit_buckets_start(emitter, stmt);
	emit_loop_body(emitter, stmt->each.body);
	emit_line(emitter, "}");
}
