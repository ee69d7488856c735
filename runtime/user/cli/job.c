// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/job.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"
#include "lib/elf/elf_image.h"
#include "lib/kernel/module_image.h"
#include "runtime/common/stack.h"
#include "runtime/user/process/command.h"
#include "runtime/user/report/reports.h"

#include <inttypes.h>
#include <string.h>

enum {
	LONGEST_SHOWN_COMMAND = 80
};

static bool read_module(struct job *job, const char *label, GError **error)
{
	job->metadata_section = elf_image_section(job->image, SPILE_METADATA_SECTION);
	job->module_name = module_image_name(job->image);
	if (!job->module_name)
		return fail(error,
			    "%s is not a kernel module, or is damaged; build one with "
			    "'spile -p4 -m NAME SCRIPT'",
			    label);
	if (!job->metadata_section)
		return fail(error, "%s was not built by Spile; build it again with 'spile -p4'",
			    label);
	if (metadata_parse(job->arena, job->metadata_section, &job->metadata, error))
		return true;
	g_prefix_error(error, "%s ", label);
	return false;
}

/* As for a module parameter, one pair of double quotes is not part of the value. */
static const char *unquote(struct arena *arena, const char *value)
{
	const size_t length = strlen(value);

	if (length >= 2 && value[0] == '"' && value[length - 1] == '"')
		return arena_strndup(arena, value + 1, length - 2);
	return value;
}

static bool add_setting(struct job *job, uint32_t index, const char *value, GError **error)
{
	const struct script_global *global = &job->metadata.globals.items[index];
	struct global_setting setting = { .index = index };

	if (global->kind == SPILE_GLOBAL_NUMBER && !number_parse(value, &setting.number))
		return fail(error, "cannot set '%s' to '%s': it is a number", global->name, value);
	if (global->kind == SPILE_GLOBAL_STRING) {
		setting.string = unquote(job->arena, value);
		if ((int64_t)strlen(setting.string) > job->metadata.string_room)
			return fail(error,
				    "cannot set '%s': a string holds %" PRId64 " bytes; raise "
				    "that with -DMAXSTRINGLEN=N",
				    global->name, job->metadata.string_room);
	}
	LIST_APPEND(job->arena, job->settings, setting);
	return true;
}

static bool resolve_setting(struct job *job, const char *text, GError **error)
{
	const char *value = strchr(text, '=') + 1;
	const char *name = arena_strndup(job->arena, text, (size_t)(value - 1 - text));
	struct suggestion suggestion = { .wanted = name };

	for (uint32_t i = 0; i < job->metadata.globals.count; i++) {
		if (!strcmp(job->metadata.globals.items[i].name, name))
			return add_setting(job, i, value, error);
		suggestion_offer(&suggestion, job->metadata.globals.items[i].name);
	}

	const char *hint = suggestion_hint(&suggestion, job->arena);

	return fail(error, "cannot set '%s': the script has no scalar global of that name%s%s",
		    name, hint ? "; " : "", hint ?: "");
}

/* Only spile-run knows whether the target is a command, and the tapset's choice depends on that. */
static void name_target_command(struct job *job)
{
	const struct run_options *options = job->options;
	g_autofree char *whole = options->command_line ? g_strdup(options->command_line) :
							 g_strjoinv(" ", options->command_argv);
	const size_t most = (size_t)MIN(job->metadata.string_room, LONGEST_SHOWN_COMMAND);
	const char *shown =
		strlen(whole) <= most || most < strlen("...") ?
			arena_strndup(job->arena, whole, MIN(strlen(whole), most)) :
			arena_printf(job->arena, "%.*s...", (int)(most - strlen("...")), whole);

	for (uint32_t i = 0; i < job->metadata.globals.count; i++)
		if (job->metadata.globals.items[i].kind == SPILE_GLOBAL_STRING &&
		    !strcmp(job->metadata.globals.items[i].name, SPILE_GLOBAL_TARGET_COMMAND))
			LIST_APPEND(job->arena, job->settings,
				    ((struct global_setting){ .index = i, .string = shown }));
}

/* A run that has a target or a length starts at once, whatever the script would wait for. */
static bool choose_trigger(struct job *job, enum spile_trigger_side side, GError **error)
{
	const struct run_options *options = job->options;
	const bool drops_defaults = options->command_line || options->command_argv ||
				    options->target_pid || options->timeout_seconds;
	const char *usual = job->metadata.triggers[side];
	const char *spelling = options->triggers[side]		?:
				       usual && !drops_defaults ? usual :
			       side == SPILE_START		? "now" :
								  "never";

	if (!trigger_parse(spelling, &job->triggers[side], error))
		return false;
	return job->triggers[side].kind != SPILE_ON_PROBE || !g_strcmp0(spelling, usual) ||
	       fail(error, "a probe point must be built into the module: give %s=%s to spile",
		    trigger_options[side], spelling);
}

static bool choose_triggers(struct job *job, GError **error)
{
	const struct trigger *start = &job->triggers[SPILE_START],
			     *stop = &job->triggers[SPILE_STOP];

	if (!choose_trigger(job, SPILE_START, error) || !choose_trigger(job, SPILE_STOP, error))
		return false;
	return start->kind != SPILE_ON_KEY || stop->kind != SPILE_ON_KEY ||
	       start->key != stop->key || start->count < stop->count ||
	       fail(error,
		    "the stop, %s, must come after the start, %s: both count presses from the beginning of the run",
		    stop->spelling, start->spelling);
}

bool job_init(struct job *job, const struct run_options *options, GBytes *image, const char *label,
	      GError **error)
{
	*job = (struct job){ .options = options,
			     .arena = arena_create(),
			     .image = g_bytes_ref(image) };
	if (!read_module(job, label, error) || !choose_triggers(job, error))
		return false;
	if (options->reports->len && !(job->metadata.stack_needs & SPILE_NEEDS_PROFILES))
		return fail(
			error,
			"--report needs a script that calls profile_add() or span_record(), as 'spile --example cpu' does");
	if (!reports_check(options, error))
		return false;
	for (guint i = 0; i < options->settings->len; i++)
		if (!resolve_setting(job, options->settings->pdata[i], error))
			return false;
	if (options->command_line || options->command_argv) {
		job->command = command_line_resolve(job->arena, options, error);
		if (!job->command)
			return false;
		if (!options->target_pid)
			name_target_command(job);
	}
	job->sink = sink_open(options, error);
	return job->sink;
}

void job_deinit(struct job *job)
{
	g_clear_pointer(&job->sink, sink_close);
	g_free(job->module_name);
	g_bytes_unref(job->metadata_section);
	g_bytes_unref(job->image);
	arena_destroy(job->arena);
}
