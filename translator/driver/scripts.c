// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/driver/scripts.h"

#include "lib/base/failure.h"
#include "translator/elab/unread_globals.h"
#include "translator/syntax/printer.h"

static const struct source *read_script(struct compilation *compilation, GError **error)
{
	const struct options *options = compilation->options;

	if (options->listed_point)
		return compilation_add_text(
			compilation, "<input>",
			arena_printf(compilation->arena, "probe %s {}", options->listed_point),
			SOURCE_USER);
	if (options->dump)
		return compilation_add_text(compilation, "<input>", "probe never {}", SOURCE_USER);
	if (options->script_text)
		return compilation_add_text(compilation, "<input>", options->script_text,
					    SOURCE_USER);
	return compilation_read_file(compilation,
				     options->examples->len ?
					     options->examples->pdata[compilation->script_number] :
					     options->script_path,
				     SOURCE_USER, error);
}

static void add_text(struct script *script, const char *name, const char *text)
{
	struct compilation *compilation = script->compilation;

	LIST_APPEND(compilation->arena, script->files,
		    tapset_parse(script->tapset,
				 compilation_add_text(compilation, name, text, SOURCE_USER)));
}

/*
 * Adds a probe for each trigger that is given as probe:POINT. The stop's probe is added first and
 * so runs first, so that one event which matches both cannot start recording and then stop it.
 */
static void add_trigger_probes(struct script *script)
{
	struct compilation *compilation = script->compilation;
	struct trigger trigger;

	for (uint32_t side = SPILE_TRIGGER_SIDES; side--;) {
		const char *spelling = compilation->options->run.triggers[side];

		if (spelling && trigger_parse(spelling, &trigger, NULL) &&
		    trigger.kind == SPILE_ON_PROBE)
			add_text(script, trigger_options[side],
				 arena_printf(compilation->arena, "probe %s { __trigger(%u) }",
					      trigger.text, side));
	}
}

static bool is_empty(const struct script_file *file)
{
	return !(file->probes.count + file->aliases.count + file->functions.count +
		 file->globals.count + file->embedded.count);
}

static bool parse_one(struct script *script, GString *printed, GError **error)
{
	struct compilation *compilation = script->compilation;
	const GPtrArray *extra_scripts = compilation->options->extra_scripts;
	const bool is_first = !compilation->script_number;
	const struct source *source = read_script(compilation, error);

	script->tapset = source ? tapset_open(compilation, error) : NULL;
	if (!script->tapset)
		return false;
	LIST_APPEND(compilation->arena, script->files, tapset_parse(script->tapset, source));
	if (!compilation->diagnostics.error_count && is_empty(script->files.items[0]))
		return fail(error, "the script %s is empty", source->name);
	for (guint i = 0; is_first && i < extra_scripts->len; i++)
		add_text(script, arena_printf(compilation->arena, "<-E %u>", i + 1),
			 extra_scripts->pdata[i]);
	if (printed)
		LIST_FOR_EACH(file, script->files)
			print_file(printed, file);
	if (is_first)
		add_trigger_probes(script);
	return true;
}

bool scripts_parse(struct compilation *compilation, script_list *scripts, GString *printed,
		   GError **error)
{
	for (uint32_t i = 0; i < MAX(compilation->options->examples->len, 1); i++) {
		struct script *script = ARENA_NEW(compilation->arena, struct script);

		script->compilation = compilation;
		compilation->script_number = i;
		LIST_APPEND(compilation->arena, *scripts, script);
		if (!parse_one(script, printed, error))
			return false;
	}
	return true;
}

void scripts_close(script_list scripts)
{
	LIST_FOR_EACH(script, scripts) {
		if (script->scope.program) {
			name_resolver_deinit(&script->resolver);
			scope_deinit(&script->scope);
		}
		g_clear_pointer(&script->tapset, tapset_close);
	}
}

/* What the program has by now is bound already: by another script's resolver, or by lowering. */
static void pass_over_program(struct script *script)
{
	const struct program *program = script->scope.program;

	script->resolver.files_done = program->files.count;
	script->resolver.handlers_done = program->handlers.count;
	script->resolver.functions_done = program->functions.count;
}

void script_join(struct script *script, struct program *program)
{
	scope_init(&script->scope, script->compilation, script->tapset, program);
	name_resolver_init(&script->resolver, &script->scope);
	pass_over_program(script);
	LIST_FOR_EACH(file, script->files)
		scope_include(&script->scope, file);
}

/* A module has one start and one stop, so the first example that declares one decides for all. */
static void choose_default(struct compilation *compilation, enum spile_trigger_side side,
			   string_list declared)
{
	const struct run_options *options = &compilation->options->run;
	uint32_t first = 0;

	while (first + 1 < declared.count && !declared.items[first])
		first++;
	compilation->default_triggers[side] = declared.items[first];
	if (options->triggers[side] || run_options_drop_default_triggers(options))
		return;
	for (uint32_t i = 0; i < declared.count; i++)
		if (g_strcmp0(declared.items[i], declared.items[first]) != 0)
			run_options_warn(
				options, "%s will %s on %s, as %s does; %s chooses for all",
				compilation_example_name(compilation, i),
				side == SPILE_START ? "start" : "stop", declared.items[first],
				compilation_example_name(compilation, first),
				trigger_options[side]);
}

bool scripts_resolve(script_list scripts, struct program *program)
{
	struct compilation *compilation = scripts.items[0]->compilation;
	string_list declared[SPILE_TRIGGER_SIDES] = { 0 };
	bool found_bad_target = false;

	for (uint32_t i = 0; i < scripts.count; i++) {
		struct script *script = scripts.items[i];

		compilation->script_number = i;
		script_join(script, program);
		resolve_names(&script->resolver);
		found_bad_target |= script->resolver.found_bad_target;
		for (uint32_t side = 0; side < SPILE_TRIGGER_SIDES; side++) {
			LIST_APPEND(compilation->arena, declared[side],
				    compilation->default_triggers[side]);
			compilation->default_triggers[side] = NULL;
		}
	}
	for (enum spile_trigger_side side = 0; side < SPILE_TRIGGER_SIDES; side++)
		choose_default(compilation, side, declared[side]);
	return !found_bad_target;
}

bool scripts_show_unread_globals(script_list scripts)
{
	bool added = false;

	LIST_FOR_EACH(script, scripts) {
		pass_over_program(script);
		added |= show_unread_globals(&script->resolver);
	}
	return added;
}
