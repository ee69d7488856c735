// SPDX-License-Identifier: GPL-2.0-or-later
/* The module as a whole: the order of its parts, its limits and its metadata. */
#include "translator/emit/emit.h"

#include "lib/kernel/release.h"
#include "translator/emit/emitter.h"

#include <inttypes.h>
#include <string.h>

enum {
	/*
	 * The calls that recursion may add to the script's deepest chain of plain calls. It is no
	 * fewer than SystemTap allows.
	 */
	NESTING_FOR_RECURSION = 11,
	/*
	 * The further actions that a sleepable handler gets for each entry of an array, unless the
	 * script sets a limit on actions.
	 */
	ACTIONS_PER_ENTRY = 200,
	/* The kernel's stack runs out before this many nested calls. */
	DEEPEST_NESTING = 1000,
	LARGEST_FRAMES = 64 << 20,
	SPINS_PER_MICROSECOND = 100,
};

/*
 * The size of a CPU's frame buffer: the largest handler's frame, and the largest guarded function's
 * for each level of nesting.
 */
static uint64_t size_of_frames(const struct module_writer *module)
{
	uint64_t handlers = 0, guarded = 0;

	LIST_FOR_EACH(handler, module->program->handlers)
		handlers = MAX(handlers, frame_size_of(module, &handler->routine));
	LIST_FOR_EACH(function, module->program->functions)
		if (function_is_guarded(function))
			guarded = MAX(guarded, frame_size_of(module, &function->routine));

	const uint64_t size = handlers + guarded * (uint64_t)module->most_nesting;

	if (size > LARGEST_FRAMES)
		semantic_error(module->compilation, (struct location){ 0 },
			       "the script's strings would take more than "
			       "%d MB on each CPU: lower MAXSTRINGLEN or MAXNESTING",
			       LARGEST_FRAMES >> 20);
	return size;
}

static void emit_limits(const struct module_writer *module, GString *out)
{
	const struct options *options = module->compilation->options;
	const int64_t *limits = options->limits.values;
	const bool *given = options->limits.given;
	const struct {
		const char *name;
		int64_t value;
	} fields[] = {
		{ "lock_count", module->program->lock_count },
		{ "deltas_size", module->deltas_size },
		{ "frames_size", (int64_t)size_of_frames(module) },
		{ "scratch_size", module->scratch_size },
		{ "string_room", module->string_room },
		{ "most_actions", limits[LIMIT_ACTIONS] },
		{ "most_sleepable_actions", limits[LIMIT_SLEEPABLE_ACTIONS] },
		{ "actions_per_entry",
		  given[LIMIT_ACTIONS] || given[LIMIT_SLEEPABLE_ACTIONS] ? 0 : ACTIONS_PER_ENTRY },
		{ "most_work", most_work(&options->limits) },
		{ "has_long_hits", g_hash_table_size(module->metered) > 0 },
		{ "most_nesting", module->most_nesting },
		{ "most_errors", limits[LIMIT_ERRORS] },
		{ "most_skipped", options->suppresses_errors ? INT64_MAX : limits[LIMIT_SKIPPED] },
		{ "lock_spins",
		  limits[LIMIT_LOCK_TRIES] * limits[LIMIT_LOCK_DELAY] * SPINS_PER_MICROSECOND },
		{ "overload_threshold",
		  given[LIMIT_NO_OVERLOAD] ? INT64_MAX : limits[LIMIT_OVERLOAD_THRESHOLD] },
		{ "overload_interval", limits[LIMIT_OVERLOAD_INTERVAL] },
		{ "growth_budget", limits[LIMIT_GROWTH_KILOBYTES] * 1024 },
		{ "stack_memory", limits[LIMIT_STACK_KILOBYTES] * 1024 },
		{ "most_frames", limits[LIMIT_FRAMES] },
		{ "times_probes", options->times_probes },
		{ "suppresses_errors", options->suppresses_errors },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		g_string_append_printf(out, "\t.%s = %" PRId64 ",\n", fields[i].name,
				       fields[i].value);
}

static void emit_tables(struct module_writer *module, GString *out)
{
	g_autoptr(GString) fields = g_string_new(NULL);

	emit_global_tables(module, out, fields);
	emit_probe_tables(module, out, fields);
	emit_facilities(module, fields);
	emit_limits(module, fields);
	if (module->compilation->options->times_probes)
		describe_wait_places(module);
	g_string_append_printf(
		out,
		"\nconst struct spile_script spile_script = {\n%s};\n\n"
		"static const char spile_metadata[] __attribute__((section(\"" SPILE_METADATA_SECTION
		"\"), used)) =%s;\n",
		fields->str, module->metadata->str);
}

static void emit_routines(struct module_writer *module, GString *out)
{
	const struct program *program = module->program;

	cost_add_declarations(module);
	if (module->compilation->is_too_large)
		return;
	emit_globals(module, out);
	LIST_FOR_EACH(function, program->functions) {
		module->keeps_names |= function_traits(function) & TRAIT_READS_NAMES;
		module->has_trigger_probes |= function_traits(function) & TRAIT_TRIGGERS;
		module->keeps_matches |= function_traits(function) & TRAIT_READS_MATCH;
		if (function->routine.effects.recurses) {
			emit_prototype(module, function, out);
			g_string_append(out, ";\n");
		}
	}
	LIST_FOR_EACH(handler, program->handlers)
		place_saved_variables(module, handler);
	choose_counted_routines(module);
	choose_metered_routines(module);
	LIST_FOR_EACH(function, program->functions)
		if (function->routine.body && !module->compilation->is_too_large)
			emit_function(module, function, out);
	LIST_FOR_EACH(handler, program->handlers)
		if (!module->compilation->is_too_large)
			emit_handler(module, handler, out);
}

static int64_t choose_nesting(const struct limits *limits, const struct program *program)
{
	uint32_t depth = 0;

	LIST_FOR_EACH(handler, program->handlers)
		depth = MAX(depth, handler->routine.effects.call_depth);
	return MIN(limits->given[LIMIT_NESTING] ? limits->values[LIMIT_NESTING] :
						  depth + NESTING_FOR_RECURSION,
		   DEEPEST_NESTING);
}

/*
 * Records the default triggers and the script's title in the metadata. A trigger on the command
 * line becomes a default if the module is built to be kept, or if the trigger is a probe point,
 * which is compiled in.
 */
static void describe_run(struct module_writer *module)
{
	static const char *const keys[SPILE_TRIGGER_SIDES] = { SPILE_KEY_START, SPILE_KEY_STOP };
	const struct options *options = module->compilation->options;

	for (uint32_t side = 0; side < SPILE_TRIGGER_SIDES; side++) {
		const char *given = options->run.triggers[side];
		const bool is_kept = given && (options->last_pass < PASS_RUN ||
					       g_str_has_prefix(given, "probe:"));
		const char *trigger = is_kept ? given : module->compilation->default_triggers[side];

		if (trigger)
			add_metadata(module, keys[side], trigger);
	}
	if (options->script_path && strcmp(options->script_path, "-") != 0 &&
	    !options->module_name) {
		g_autofree char *name = g_path_get_basename(options->script_path);

		add_metadata(module, SPILE_KEY_TITLE,
			     arena_strndup(module->arena, name, strcspn(name + 1, ".") + 1));
	}
}

struct generated emit_module(struct compilation *compilation, const struct program *program)
{
	const struct limits *limits = &compilation->options->limits;
	g_autoptr(GString) code = g_string_new(NULL);
	g_autoptr(GString) accessors = g_string_new(NULL);
	g_autoptr(GString) embedded = g_string_new(NULL);
	g_autoptr(GString) section = g_string_new(NULL);
	g_autoptr(GString) metadata = g_string_new(NULL);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) literals = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) metered = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) worst_work = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) frame_sizes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) uncharged = g_hash_table_new(NULL, NULL);
	struct module_writer module = {
		.compilation = compilation,
		.arena = compilation->arena,
		.program = program,
		.string_room = limits_string_room(limits),
		.most_nesting = choose_nesting(limits, program),
		.constants = g_string_new(NULL),
		.accessors = accessors,
		.embedded = embedded,
		.metadata = metadata,
		.names = names,
		.literals = literals,
		.entries = entries,
		.counted = counted,
		.metered = metered,
		.worst_work = worst_work,
		.frame_sizes = frame_sizes,
		.uncharged = uncharged,
	};

	add_metadata(&module, SPILE_KEY_VERSION, G_STRINGIFY(SPILE_FORMAT_VERSION));
	add_metadata(&module, SPILE_KEY_RELEASE, compilation->release->name);
	add_metadata(&module, SPILE_KEY_STRING_ROOM,
		     arena_printf(module.arena, "%u", module.string_room));
	describe_run(&module);
	emit_routines(&module, code);

	const bool has_embedded = module_has_embedded(&module);

	if (has_embedded)
		emit_embedded_section(&module, section);
	if (!compilation->is_too_large)
		emit_tables(&module, code);
	g_string_prepend(
		module.constants,
		has_embedded ?
			"#include \"runtime/kernel/guru/support.h\"\n\n" :
			"#define SPILE_HEADERLESS\n#include \"runtime/kernel/script.h\"\n\n");
	g_string_append(module.constants, code->str);
	g_string_append(module.constants, section->str);
	cost_add_data(&module, module.constants);
	return (struct generated){ module.constants, has_embedded };
}
