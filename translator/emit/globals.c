// SPDX-License-Identifier: GPL-2.0-or-later
/* The definitions of the globals, and the tables that lead the runtime to them. */
#include "runtime/common/record.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/printer.h"

#include <inttypes.h>
#include <string.h>

static void emit_aggregate_shape(struct module_writer *module, const struct variable *global,
				 GString *out)
{
	const struct aggregate_use *use = &global->aggregate;
	const int64_t *limits = module->compilation->options->limits.values;

	g_string_append_printf(out,
			       "static const struct spile_aggregate_shape %s_aggregate = {\n"
			       "\t.statistics = %#x, .shift = %u, .in_array = %d,\n",
			       c_global(module, global), statistics_read(use), use->shift,
			       global->key_count > 0);
	if (has_sketch(use))
		g_string_append(out, "\t.has_sketch = true,\n");
	if (use->bucket_count)
		g_string_append_printf(
			out,
			"\t.histogram = { .start = %s, .step = %s, .bucket_count = %u, "
			".bar_width = %" PRId64 ", .margin = %" PRId64 " },\n",
			c_number(module->arena, use->start), c_number(module->arena, use->step),
			use->bucket_count, limits[LIMIT_BAR_WIDTH], limits[LIMIT_HISTOGRAM_MARGIN]);
	g_string_append(out, "};\n");
}

static void emit_scalar(struct module_writer *module, const struct variable *global, GString *out)
{
	const char *name = c_global(module, global);

	if (global->type == TYPE_NUMBER) {
		g_string_append_printf(
			out, "static int64_t %s = %s;\n", name,
			c_number(module->arena, global->initial ? global->initial->number : 0));
	} else if (global->type == TYPE_STRING) {
		g_autofree char *text = g_strndup(global->initial ? global->initial->text : "",
						  module->string_room);

		g_string_append_printf(out, "static SPILE_STRING_STORAGE(%u) %s = { { %zu, ",
				       module->string_room, name, strlen(text));
		print_string_literal(out, text);
		g_string_append(out, " } };\n");
	} else {
		g_string_append_printf(
			out, "static struct spile_aggregate %1$s = { .shape = &%1$s_aggregate };\n",
			name);
	}
}

static bool is_plain_scalar(const struct variable *global)
{
	return !global->key_count && global->type != TYPE_AGGREGATE;
}

/* A scalar is kept even if it is unused, so that -G can check a value for it. */
bool global_needs_storage(const struct variable *global)
{
	return is_plain_scalar(global) ? global->type != TYPE_UNKNOWN :
					 global->reads || global->writes;
}

static void emit_sum(struct module_writer *module, const struct variable *global, GString *out)
{
	const char *name = c_global(module, global);

	g_string_append_printf(out, "static const struct spile_sum %s_sum = { ", name);
	if (!global->key_count)
		g_string_append_printf(out, ".number = &%s, ", name);
	g_string_append_printf(out, ".lock = %s, .lock_number = %u, .offset = %u };\n",
			       c_global_lock(module, global), global->sharing.lock_number,
			       module->deltas_size);
	module->deltas_size += global->key_count ? SPILE_DELTA_CACHE_SIZE : sizeof(int64_t);
}

/* An array's shape points to these, wherever the script has declared them. */
static void emit_locks_and_stripe_owners(struct module_writer *module, GString *out)
{
	if (module->program->lock_count)
		g_string_append_printf(out, "static struct spile_global_lock spile_locks[%u];\n",
				       module->program->lock_count);
	LIST_FOR_EACH(global, module->program->globals)
		if (global->sharing.stripe_owner == global)
			g_string_append_printf(out, "static struct spile_array %s;\n",
					       c_global(module, global));
}

void emit_globals(struct module_writer *module, GString *out)
{
	emit_locks_and_stripe_owners(module, out);
	LIST_FOR_EACH(global, module->program->globals) {
		if (!global_needs_storage(global))
			continue;
		if (global->type == TYPE_AGGREGATE)
			emit_aggregate_shape(module, global, out);
		if (global->key_count)
			emit_array(module, global, out);
		else
			emit_scalar(module, global, out);
		if (global->sharing.is_summed)
			emit_sum(module, global, out);
	}
}

/*
 * Adds a scalar to the globals that -G can set. The table and the metadata are in the same order.
 */
static void list_settable(struct module_writer *module, const struct variable *global, GString *out)
{
	const char *example = compilation_example_name(
		module->compilation, global->at.source ? global->at.source->script_number : 0);
	enum spile_global_kind kind = SPILE_GLOBAL_UNUSED;

	if (global->type == TYPE_NUMBER) {
		kind = SPILE_GLOBAL_NUMBER;
		g_string_append_printf(out, "\t{ .number = &%s },\n", c_global(module, global));
	} else if (global->type == TYPE_STRING) {
		kind = SPILE_GLOBAL_STRING;
		g_string_append_printf(out, "\t{ .string = &%s.string },\n",
				       c_global(module, global));
	} else {
		g_string_append(out, "\t{ NULL },\n");
	}
	add_metadata(module, SPILE_KEY_GLOBAL,
		     arena_printf(module->arena, "%c%s%s%s", kind, example ?: "",
				  example ? "." : "", global->name));
}

static void list_sums(struct module_writer *module, GString *fields)
{
	uint32_t count = 0;

	if (!module->deltas_size)
		return;
	g_string_append(fields, "\t.sums = (const struct spile_sum *const[]){");
	LIST_FOR_EACH(global, module->program->globals) {
		if (global->sharing.is_summed)
			g_string_append_printf(fields, " &%s_sum,", c_global(module, global));
		count += global->sharing.is_summed;
	}
	g_string_append_printf(fields, " },\n\t.sum_count = %u,\n", count);
}

void emit_global_tables(struct module_writer *module, GString *out, GString *fields)
{
	g_autoptr(GString) arrays = g_string_new(NULL);
	g_autoptr(GString) aggregates = g_string_new(NULL);
	uint32_t settable_count = 0, array_count = 0, aggregate_count = 0;

	g_string_append(out, "\nstatic const struct spile_global spile_globals[] = {\n");
	LIST_FOR_EACH(global, module->program->globals) {
		if (is_plain_scalar(global) &&
		    (!global->is_private || location_is_from(global->at, SOURCE_USER))) {
			list_settable(module, global, out);
			settable_count++;
		} else if (!is_plain_scalar(global) && global_needs_storage(global)) {
			g_string_append_printf(global->key_count ? arrays : aggregates, " &%s,",
					       c_global(module, global));
			*(global->key_count ? &array_count : &aggregate_count) += 1;
		}
	}
	g_string_append(out, "};\n");
	g_string_append_printf(fields, "\t.globals = spile_globals,\n\t.global_count = %u,\n",
			       settable_count);
	list_sums(module, fields);
	if (array_count + aggregate_count)
		g_string_append_printf(
			fields,
			"\t.storage = &spile_storage,\n"
			"\t.arrays = (struct spile_array *const[]){%s NULL },\n\t.array_count = %u,\n"
			"\t.aggregates = (struct spile_aggregate *const[]){%s NULL },\n\t.aggregate_count = %u,\n",
			arrays->str, array_count, aggregates->str, aggregate_count);
}
