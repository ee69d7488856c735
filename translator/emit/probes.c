// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of probes, and of the kernel modules and files that they are in. */
#include "lib/base/files.h"
#include "lib/elf/elf_image.h"
#include "translator/emit/details.h"
#include "translator/emit/emitter.h"
#include "translator/providers/provider.h"
#include "translator/syntax/printer.h"

#include <inttypes.h>
#include <string.h>

/* The most that @entry can keep for one call: the kernel's KRETPROBE_MAX_DATA_SIZE. */
enum {
	MOST_SAVED_BYTES = 4096
};

void place_saved_variables(struct module_writer *module, struct handler *handler)
{
	LIST_FOR_EACH(saved, handler->saved) {
		const bool is_string = saved->type == TYPE_STRING;

		g_hash_table_insert(
			module->names, saved,
			arena_printf(module->arena,
				     "(%s(spile_event_word(c, SPILE_WORD_SAVED) + %u))",
				     is_string ? "(struct spile_string *)" : "*(int64_t *)",
				     handler->saved_size));
		if (saved->writes)
			handler->saved_size += is_string ? string_size(module) : sizeof(int64_t);
	}
	if (handler->saved_size > MOST_SAVED_BYTES)
		semantic_error(
			module->compilation, handler->at,
			"a probe can keep %d bytes from a function's entry, and this one keeps %u",
			MOST_SAVED_BYTES, handler->saved_size)
			->hint = "each string takes MAXSTRINGLEN bytes";
}

static int compare_order(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct site_order a = (*(struct probe_site *const *)left)->order;
	const struct site_order b = (*(struct probe_site *const *)right)->order;

	if (a.major != b.major)
		return a.major < b.major ? -1 : 1;
	return (a.minor > b.minor) - (a.minor < b.minor);
}

/* The overload check times such a handler at every hit, and the others only now and then. */
static bool may_take_long(const struct handler *handler)
{
	const struct effects *effects = &handler->routine.effects;

	return effects->loops || effects->recurses || effects->walks_arrays ||
	       effects->may_take_long || (handler->entry && may_take_long(handler->entry));
}

/* Returns the global of `probe ... if (global)` if only -G can set it, and otherwise NULL. */
static const struct variable *fixed_condition_of(const struct handler *handler)
{
	const struct stmt *body = handler->routine.body;

	if (handler->entry || body->kind != STMT_IF || !body->branch.guards_probe ||
	    body->branch.condition->kind != EXPR_VARIABLE)
		return NULL;

	const struct variable *variable = body->branch.condition->reference.variable;

	return variable->scope == SCOPE_GLOBAL && !variable->writes ? variable : NULL;
}

static void describe_probe(struct module_writer *module, const struct probe_site *site)
{
	add_metadata(module, SPILE_KEY_PROBE, site->name);
	if (module->compilation->options->times_probes) {
		g_autofree char *place =
			site->handler->at.source ? location_describe(site->handler->at) : NULL;

		add_metadata(module, SPILE_KEY_ORIGIN,
			     arena_printf(module->arena, "%s\n%s", place ?: "<generated>",
					  site->listed_name));
	}
}

static void emit_names(const struct probe_site *site, GString *out)
{
	g_string_append(out, ", .names = &(const struct spile_probe_names){ .point = ");
	print_string_literal(out, site->name);
	g_string_append(out, ", .written = ");
	print_string_literal(out, site->listed_name);
	g_string_append(out, ", .function = ");
	print_string_literal(out, site->function_name);
	g_string_append(out, " }");
}

/*
 * One provider's tables, as they are written. The details stand in one array, since the compiler
 * would make a variable of each compound literal, which is costly for a large wildcard.
 */
struct probe_tables {
	GString *probes, *details; /* the elements of the two arrays */
	const char *details_name;
	const struct layout *layout; /* of the details, or NULL if there are none */
	uint32_t details_count;
};

static void emit_site_details(struct module_writer *module, const struct probe_site *site,
			      struct probe_tables *tables)
{
	const struct provider *provider = site->provider;
	const struct details details =
		provider->make_details ?
			provider->make_details(module->compilation, module->program, site) :
			site->details;

	if (provider->details_member) {
		g_string_append_printf(tables->probes, ", .%s = ", provider->details_member);
		emit_details(details, tables->probes);
	} else if (details.value) {
		g_string_append_printf(tables->probes, ", .details = &%s[%u]", tables->details_name,
				       tables->details_count++);
		emit_details(details, g_string_append_c(tables->details, '\t'));
		g_string_append(tables->details, ",\n");
		tables->layout = details.layout;
	}
}

/* Whether the site's handler fires the run's start or stop. Reports a site that may not. */
static bool is_trigger(struct module_writer *module, const struct probe_site *site)
{
	const uint32_t traits =
		module->has_trigger_probes ? traits_of_callees(&site->handler->routine) : 0;

	if (traits & TRAIT_TRIGGERS &&
	    (site->context == SPILE_IN_SLEEPABLE || site->provider == &trigger_provider))
		semantic_error(module->compilation, site->handler->at,
			       "%s is no event, and cannot be a trigger", site->name);
	return traits & TRAIT_TRIGGERS;
}

static uint32_t traits_of_handler(struct handler *handler)
{
	return traits_of_callees(&handler->routine) |
	       (handler->entry ? traits_of_handler(handler->entry) : 0);
}

/* The tapset's own probes keep its books, and so must see what happens outside a cgroup too. */
static enum spile_hit_owner owner_of(struct module_writer *module, const struct probe_site *site)
{
	struct handler *handler = site->handler;

	if (!location_is_from(handler->at, SOURCE_USER) &&
	    !location_is_from(handler->at, SOURCE_LIBRARY))
		return SPILE_OWNER_NONE;
	if (module->choosing_scripts & 1ULL << handler->at.source->script_number ||
	    traits_of_handler(handler) & (TRAIT_HANDLER_CHOOSES | TRAIT_TRIGGERS))
		return SPILE_OWNER_NONE;
	return site->provider->owner;
}

static void find_choosing_scripts(struct module_writer *module)
{
	G_STATIC_ASSERT(SPILE_MOST_EXAMPLES <= sizeof(module->choosing_scripts) * CHAR_BIT);

	LIST_FOR_EACH(handler, module->program->handlers)
		if (handler->at.source &&
		    traits_of_callees(&handler->routine) & TRAIT_SCRIPT_CHOOSES)
			module->choosing_scripts |= 1ULL << handler->at.source->script_number;
}

static void emit_probe(struct module_writer *module, const struct probe_site *site, uint32_t number,
		       struct probe_tables *tables)
{
	static const char *const contexts[] = { NAMED(SPILE_IN_SLEEPABLE), NAMED(SPILE_IN_TASK),
						NAMED(SPILE_IN_INTERRUPT),
						NAMED(SPILE_IN_ANYTHING) };
	static const char *const owners[] = { NAMED(SPILE_OWNER_CURRENT_TASK),
					      NAMED(SPILE_OWNER_NONE) };
	const enum spile_hit_owner owner = owner_of(module, site);
	const struct handler *handler = site->handler;
	GString *out = tables->probes;

	describe_probe(module, site);
	g_string_append_printf(out, "\t{ .handler = %s, .number = %u, .context = %s, .timing = %s",
			       c_name(module, handler, "h", ""), number, contexts[site->context],
			       module->compilation->options->times_probes ||
					       may_take_long(handler) ?
				       "SPILE_TIMED_ALWAYS" :
				       "SPILE_TIMED_SOMETIMES");
	if (fixed_condition_of(handler))
		g_string_append_printf(out, ", .condition = &%s",
				       c_global(module, fixed_condition_of(handler)));
	if (site->is_optional)
		g_string_append(out, ", .is_optional = 1");
	if (is_trigger(module, site))
		g_string_append(out, ", .is_trigger = 1");
	if (traits_of_handler(site->handler) & TRAIT_RUNS_EARLY)
		g_string_append(out, ", .runs_early = 1");
	if (owner != SPILE_OWNER_RUNNING_TASK)
		g_string_append_printf(out, ", .owner = %s", owners[owner]);
	emit_site_details(module, site, tables);
	if (module->keeps_names)
		emit_names(site, out);
	if (handler->entry)
		g_string_append_printf(out, ", .entry_handler = %s, .saved_size = %u",
				       c_name(module, handler->entry, "h", ""),
				       handler->saved_size);
	if (site->provider->defers_reports)
		g_string_append_printf(out, ", .is_report = %d", handler_is_report(site->handler));
	/* Such a handler cannot run on two CPUs at once, and so has one plan at most. */
	if (site->provider->defers_reports && handler->lock_plans.count)
		g_string_append_printf(out, ", .locks = &%s",
				       c_lock_set(module, handler->lock_plans.items[0]));
	g_string_append(out, " },\n");
}

/*
 * Writes a provider's tables, and returns how many probes it has. Their numbers start at `first`.
 */
static uint32_t emit_probes(struct module_writer *module, const struct provider *provider,
			    uint32_t first, GString *out)
{
	LIST(struct probe_site *) sites = { 0 };

	LIST_FOR_EACH(site, module->program->sites)
		if (site->provider == provider && provider->runtime_symbol)
			LIST_APPEND(module->arena, sites, site);
	if (!sites.count)
		return 0;
	/* The sort is stable, so equal probes fire in the order in which they are written. */
	g_qsort_with_data(sites.items, (int)sites.count, LIST_ITEM_SIZE(sites), compare_order,
			  NULL);

	g_autoptr(GString) probes = g_string_new(NULL);
	g_autoptr(GString) details = g_string_new(NULL);
	struct probe_tables tables = { .probes = probes,
				       .details = details,
				       .details_name =
					       arena_printf(module->arena, "details%u", first) };

	for (uint32_t i = 0; i < sites.count; i++)
		emit_probe(module, sites.items[i], first + i, &tables);
	if (tables.layout) {
		g_string_append_printf(out, "\nstatic const struct %s %s[] = {\n",
				       tables.layout->tag, tables.details_name);
		g_string_append(g_string_append(out, details->str), "};\n");
	}
	g_string_append_printf(out, "\nstatic const struct spile_probe probes_of_%s[] = {\n",
			       provider->runtime_symbol);
	g_string_append(g_string_append(out, probes->str), "};\n");
	return sites.count;
}

static void emit_anchors(const struct address_book *book, GString *fields)
{
	g_string_append_printf(fields,
			       "\t.anchor_count = %u,\n\t.anchors = (struct spile_anchor[]){\n",
			       book->anchors.count);
	LIST_FOR_EACH(anchor, book->anchors) {
		const char *build_id = binary_build_id(anchor.module);

		g_string_append(fields, "\t\t{ .module = ");
		print_string_literal(fields, anchor.module->name);
		g_string_append(fields, ", .symbol = ");
		print_string_literal(fields, anchor.symbol->name);
		g_string_append(fields, ", .build_id = \"");
		for (const char *digits = build_id; *digits; digits += 2)
			g_string_append_printf(fields, "\\x%.2s", digits);
		g_string_append_printf(fields, "\", .build_id_size = %zu },\n",
				       strlen(build_id) / 2);
	}
	g_string_append(fields, "\t},\n");
}

static void emit_addresses(struct module_writer *module, GString *fields)
{
	struct compilation *compilation = module->compilation;
	const struct address_book *book = &compilation->addresses;

	if (book->kernel_anchor && *binary_build_id(compilation->binaries->kernel))
		add_metadata(module, SPILE_KEY_KERNEL_BUILD,
			     binary_build_id(compilation->binaries->kernel));
	if (book->anchors.count)
		emit_anchors(book, fields);
	LIST_FOR_EACH(file, book->files) {
		g_autoptr(GBytes) image = file_read(file->path, NULL);
		g_autofree char *identity = image ? elf_image_identity(image) : NULL;

		add_metadata(
			module, SPILE_KEY_FILE,
			arena_printf(module->arena, "%s %s", identity ?: "unknown", file->path));
	}
	g_string_append_printf(fields, "\t.file_count = %u,\n", book->files.count);
}

static void emit_group(struct module_writer *module, const struct provider *provider,
		       uint32_t count, GString *out)
{
	const struct details details = provider->make_group_details ?
					       provider->make_group_details(module->compilation) :
					       (struct details){ 0 };

	g_string_append_printf(out,
			       "\t{ .provider = &%1$s, .probes = probes_of_%1$s, .count = %2$u",
			       provider->runtime_symbol, count);
	if (details.value)
		emit_details_pointer(details, g_string_append(out, ", .details = "));
	g_string_append(out, " },\n");
}

void emit_probe_tables(struct module_writer *module, GString *out, GString *fields)
{
	g_autoptr(GString) groups = g_string_new(NULL);
	uint32_t group_count = 0, probe_count = 0;

	find_choosing_scripts(module);
	for (const struct provider *const *provider = providers; *provider; provider++) {
		const uint32_t count = emit_probes(module, *provider, probe_count, out);

		if (count)
			emit_group(module, *provider, count, groups);
		group_count += count > 0;
		probe_count += count;
	}
	g_string_append_printf(out,
			       "\nstatic const struct spile_probe_group spile_groups[] = {\n%s};\n",
			       groups->str);
	g_string_append_printf(
		fields, "\t.groups = spile_groups,\n\t.group_count = %u,\n\t.probe_count = %u,\n",
		group_count, probe_count);
	emit_addresses(module, fields);
}
