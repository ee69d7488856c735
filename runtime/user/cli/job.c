// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/job.h"

#include "lib/base/failure.h"
#include "lib/elf/elf_image.h"
#include "lib/kernel/module_image.h"
#include "runtime/common/stack.h"
#include "runtime/user/capture/store.h"
#include "runtime/user/cli/settings.h"
#include "runtime/user/process/command.h"
#include "runtime/user/report/reports.h"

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

static bool choose_trigger(struct job *job, enum spile_trigger_side side, GError **error)
{
	const struct run_options *options = job->options;
	const bool drops_defaults = run_options_drop_default_triggers(options);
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
	if (options->reports->len &&
	    !(job->metadata.stack_needs & (SPILE_NEEDS_PROFILES | SPILE_NEEDS_TIMELINE)))
		return fail(
			error,
			"--report needs a script that calls profile_add() or span_record(), as 'spile --example cpu' does");
	if (!reports_check(options, error) || !settings_resolve(job, error))
		return false;
	if (job->metadata.stack_needs & SPILE_NEEDS_TIMELINE && !options->record_path &&
	    !options->reports->len)
		return fail(error,
			    "this script's timed events would go nowhere: give --record FILE, "
			    "and then ask spile-report about that");
	if (options->command_line || options->command_argv) {
		job->command = command_line_resolve(job->arena, options, error);
		if (!job->command)
			return false;
	}
	job->sink = sink_open(options, error);
	if (!job->sink || !options->record_path)
		return job->sink;
	job->capture = capture_store_open(options, error);
	return job->capture;
}

void job_deinit(struct job *job)
{
	g_clear_pointer(&job->capture, capture_store_close);
	g_clear_pointer(&job->sink, sink_close);
	g_free(job->module_name);
	g_bytes_unref(job->metadata_section);
	g_bytes_unref(job->image);
	arena_destroy(job->arena);
}
