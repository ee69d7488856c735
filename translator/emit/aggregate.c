// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading aggregates: extractors such as @sum, and histograms. assignment.c has <<<. */
#include "runtime/common/histogram.h"
#include "translator/emit/emitter.h"

/* The extractors, and the statistic that each reads. */
static const struct {
	enum builtin extractor;
	enum spile_statistic statistic;
} extractors[] = {
	{ BUILTIN_COUNT, SPILE_COUNT },
	{ BUILTIN_SUM, SPILE_SUM },
	{ BUILTIN_MIN, SPILE_MIN },
	{ BUILTIN_MAX, SPILE_MAX },
	{ BUILTIN_AVG, SPILE_AVERAGE },
	{ BUILTIN_VARIANCE, SPILE_VARIANCE },
	{ BUILTIN_LOW_SQUARES, SPILE_LOW_SQUARES },
	{ BUILTIN_HIGH_SQUARES, SPILE_HIGH_SQUARES },
};

enum spile_statistic statistic_of(enum builtin extractor)
{
	for (size_t i = 0; i < G_N_ELEMENTS(extractors); i++)
		if (extractors[i].extractor == extractor)
			return extractors[i].statistic;
	g_assert_not_reached();
}

bool has_sketch(const struct aggregate_use *use)
{
	return use->extractors & 1U << BUILTIN_PERCENTILE;
}

uint32_t statistics_read(const struct aggregate_use *use)
{
	uint32_t bits = has_sketch(use) ? 1U << SPILE_MIN | 1U << SPILE_MAX : 0;

	for (size_t i = 0; i < G_N_ELEMENTS(extractors); i++)
		if (use->extractors & 1U << extractors[i].extractor)
			bits |= 1U << extractors[i].statistic;
	return bits;
}

const struct variable *aggregate_of(const struct expr *builtin)
{
	return expr_base_variable(builtin->builtin.arguments.items[0])->reference.variable;
}

const char *c_tallies(struct emitter *emitter, const struct variable *global, const char *entry)
{
	const char *name = c_global(emitter->module, global);

	return entry ? c_text(emitter, "spile_tallies_of(&%s_shape, %s)", name, entry) :
		       c_text(emitter, "%s.tallies", name);
}

static const char **emit_aggregate_keys(struct emitter *emitter, const struct expr *builtin,
					bool globals_may_change)
{
	const struct expr *place = builtin->builtin.arguments.items[0];

	return place->kind == EXPR_ELEMENT ?
		       emit_operands(emitter, place->element.keys, globals_may_change) :
		       NULL;
}

/*
 * Looks the aggregate up, and returns the first arguments of the runtime's functions that read it.
 */
static const char *emit_source(struct emitter *emitter, const struct expr *builtin,
			       const char *const *keys)
{
	const struct variable *global = aggregate_of(builtin);
	const char *entry =
		keys ? emit_find(emitter, builtin->builtin.arguments.items[0], keys) : NULL;

	return c_text(emitter, "c, &%s_aggregate, %s", c_global(emitter->module, global),
		      c_tallies(emitter, global, entry));
}

const char *emit_extractor(struct emitter *emitter, struct expr *builtin)
{
	const char *source =
		emit_source(emitter, builtin, emit_aggregate_keys(emitter, builtin, false));
	const enum spile_statistic statistic = statistic_of(builtin->builtin.which);
	const char *value =
		new_number(emitter, c_text(emitter, "spile_extract(%s, %d)", source, statistic));

	/* An empty aggregate has only a count and a sum. */
	if (statistic != SPILE_COUNT && statistic != SPILE_SUM)
		emit_failure(emitter, builtin->at, "spile_unwinding(c)", NULL);
	return value;
}

const char *emit_percentile(struct emitter *emitter, struct expr *builtin)
{
	const char **keys = emit_aggregate_keys(emitter, builtin, true);
	const char *part = emit_value(emitter, builtin->builtin.arguments.items[1]);

	/* The caller checks for an error, as it does after every slow call. */
	return new_number(emitter, c_text(emitter, "spile_extract_percentile(%s, %s, %s)",
					  emit_source(emitter, builtin, keys), part,
					  c_number(emitter->arena, percentile_whole(builtin))));
}

const char *emit_bucket_count(struct emitter *emitter, const struct expr *histogram,
			      const char *const *keys, const char *bucket)
{
	const char *count =
		new_number(emitter, c_text(emitter, "spile_extract_bucket(%s, %s)",
					   emit_source(emitter, histogram, keys), bucket));

	emit_failure(emitter, histogram->at, "spile_unwinding(c)", NULL);
	return count;
}

const char *emit_bucket(struct emitter *emitter, struct expr *element)
{
	const struct expr *histogram = element->element.base;
	const char **keys = emit_aggregate_keys(emitter, histogram, true);
	const char *bucket = emit_value(emitter, element->element.keys.items[0]);

	if (element->kind == EXPR_MEMBERSHIP)
		return c_text(emitter, "(int64_t)((uint64_t)%s < %u)", bucket,
			      aggregate_of(histogram)->aggregate.bucket_count);
	return emit_bucket_count(emitter, histogram, keys, bucket);
}

void emit_histogram(struct emitter *emitter, struct expr *histogram, const char *target)
{
	const char *source =
		emit_source(emitter, histogram, emit_aggregate_keys(emitter, histogram, false));

	need_scratch(emitter->module, sizeof(struct spile_histogram_table));
	if (target)
		emit_line(emitter, "spile_sprint_histogram(%s, %s);", source, target);
	else
		emit_line(emitter, "spile_print_histogram(%s, %u);", source,
			  add_format(emitter->module, SPILE_CHANNEL_HISTOGRAM, "%s"));
	emit_failure(emitter, histogram->at, "spile_unwinding(c)", NULL);
}
