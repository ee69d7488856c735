// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/part_compiler.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/recipe.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct job {
	struct part *part; /* NULL while the job is free */
	struct replay replay;
};

struct part_compiler {
	const struct configuration *configuration;
	struct parts *parts;
	struct job *jobs;
	guint job_count, parts_started;
	bool on_terminal;
	GError *failure; /* the first; no part is started after it */
};

/* Returns the compiler's first error, or NULL if it names no line of C or blames the disk. */
static char *find_error(const char *output)
{
	g_autoptr(GRegex) error =
		g_regex_new("[^/\\s]+:\\d+(:\\d+)?: (fatal )?error: .*", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (strstr(output, "No space left") || strstr(output, "error writing") ||
	    !g_regex_match(error, output, 0, &match))
		return NULL;

	g_autofree char *line = g_match_info_fetch(match, 0);

	return g_utf8_make_valid(line, -1);
}

static char *object_name(const struct part *part)
{
	const char *source = part->source->name;

	return g_strdup_printf("%.*so", (int)strlen(source) - 1, source);
}

static bool take_object(struct parts *parts, struct part *part, const char *folder, GError **error)
{
	g_autofree char *name = object_name(part);
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GBytes) object = file_read(path, error);

	if (object)
		parts_set_compiled(parts, part, object);
	return object;
}

/* Returns false if the output shows no fault of the part's own. */
static bool take_error(struct part *part, const char *output)
{
	g_autofree char *reason = find_error(output);

	if (reason)
		part_set_broken(part, reason);
	return reason;
}

/* A terminal shows a count, which is erased. Dots go elsewhere only after the first build's note.
 */
static void show_progress(struct part_compiler *compiler)
{
	compiler->parts_started++;
	if (compiler->on_terminal)
		fprintf(stderr, "\r  compiling part %u of the runtime", compiler->parts_started);
	else if (compiler->configuration->is_new)
		fputc('.', stderr);
}

static void end_progress(const struct part_compiler *compiler)
{
	if (compiler->parts_started && (compiler->on_terminal || compiler->configuration->is_new))
		fputs(compiler->on_terminal ? "\r\033[K" : "\n", stderr);
}

static void advance_job(struct part_compiler *compiler, struct job *job)
{
	const struct configuration *configuration = compiler->configuration;
	g_autoptr(GError) cause = NULL;
	const bool has_advanced = replay_advance(&job->replay, &cause);

	if (job->replay.running.pid)
		return;

	g_autoptr(GString) output = job->replay.output;
	struct part *part = g_steal_pointer(&job->part);

	part->state = PART_UNTRIED;
	if (has_advanced ? take_object(compiler->parts, part, configuration->work, &cause) :
			   take_error(part, output->str))
		return;
	if (!compiler->failure)
		configuration_blame_tools(configuration->release, output->str, cause,
					  &compiler->failure);
}

static void start_job(struct part_compiler *compiler, struct job *job, struct part *part)
{
	const struct configuration *configuration = compiler->configuration;

	*job = (struct job){ part,
			     { .recipe = configuration->recipe,
			       .release = configuration->release,
			       .work = configuration->work,
			       .step = RECIPE_COMPILE_PART,
			       .part = part->source->name,
			       .output = g_string_new(NULL) } };
	part->state = PART_COMPILING;
	show_progress(compiler);
	advance_job(compiler, job);
}

/*
 * Waits for some job's command to end, or to print, which a compiler seldom does long before its
 * end. Returns false if no job is running.
 */
static bool await_jobs(struct part_compiler *compiler)
{
	g_autofree struct pollfd *events = g_new(struct pollfd, compiler->job_count);
	bool is_any_running = false;

	for (guint i = 0; i < compiler->job_count; i++) {
		const struct job *job = &compiler->jobs[i];

		events[i] =
			(struct pollfd){ job->part ? job->replay.running.output : -1, POLLIN, 0 };
		is_any_running |= job->part != NULL;
	}
	if (!is_any_running)
		return false;

	const bool has_polled = TEMP_FAILURE_RETRY(poll(events, compiler->job_count, -1)) > 0;

	for (guint i = 0; i < compiler->job_count; i++)
		if (compiler->jobs[i].part && (events[i].revents || !has_polled))
			advance_job(compiler, &compiler->jobs[i]);
	return true;
}

static bool compile_by_recipe(const struct configuration *configuration, struct parts *parts,
			      part_chooser *choose, void *data, GError **error)
{
	const guint job_count = g_get_num_processors();
	g_autofree struct job *jobs = g_new0(struct job, job_count);
	struct part_compiler compiler = { .configuration = configuration,
					  .parts = parts,
					  .jobs = jobs,
					  .job_count = job_count,
					  .on_terminal = isatty(STDERR_FILENO) };

	if (!configuration_unpack_headers(configuration, true, error) ||
	    !runtime_sources_stage(configuration->sources, configuration->work, false, error))
		return false;
	do {
		for (struct job *job = jobs; job < jobs + job_count && !compiler.failure; job++) {
			if (job->part)
				continue;

			struct part *part = choose(data);

			if (!part)
				break;
			start_job(&compiler, job, part);
		}
	} while (await_jobs(&compiler));
	end_progress(&compiler);
	if (compiler.failure)
		g_propagate_error(error, compiler.failure);
	return !compiler.failure;
}

/* make keeps each target's output together, and ends that of a failed one with a line of its own.
 */
static char *output_of_failed(const struct part *part, const char *output)
{
	g_autofree char *object = object_name(part);
	g_autofree char *ending = g_strconcat(object, "] Error", NULL);
	const char *end = strstr(output, ending);
	const char *start = end ? g_strrstr_len(output, end - output, "] Error") ?: output : NULL;

	return end ? g_strndup(start, (size_t)(end - start)) : g_strdup("");
}

/* The objects make no module by themselves, so make's status says nothing about them. */
static bool compile_in_folder(const struct configuration *configuration, struct parts *parts,
			      const char *folder, GError **error)
{
	static const char *const words[] = { "--keep-going", "--output-sync=target" };
	g_autofree char *script = g_build_filename(folder, KBUILD_SCRIPT ".c", NULL);
	g_autoptr(GPtrArray) settings = g_ptr_array_new();
	g_autoptr(GString) rules = g_string_new("runtime :=");
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_ptr_array_add(settings, (char *)words[i]);
	for (struct part *part = parts->all; part < parts->all + parts->count; part++) {
		g_autofree char *object = object_name(part);

		if (part->state == PART_UNTRIED)
			g_string_append_printf(rules, " %s", object);
	}
	g_string_append(rules, "\n" KBUILD_RULES);
	if (!runtime_sources_stage(configuration->sources, folder, false, error) ||
	    !file_replace(script, "", 0, error))
		return false;
	kbuild_run(configuration->release, folder, rules->str, settings, 0, output, &cause);
	for (struct part *part = parts->all; part < parts->all + parts->count; part++) {
		g_autofree char *own_output = output_of_failed(part, output->str);

		if (part->state == PART_UNTRIED &&
		    !take_object(parts, part, folder, cause ? NULL : &cause) &&
		    !take_error(part, own_output))
			return configuration_blame_tools(configuration->release, output->str, cause,
							 error);
	}
	return true;
}

static bool compile_with_make(const struct configuration *configuration, struct parts *parts,
			      GError **error)
{
	g_autofree char *folder = scratch_create(error);

	if (!folder)
		return false;

	const bool compiled = compile_in_folder(configuration, parts, folder, error);

	scratch_remove();
	return compiled;
}

bool compile_parts(const struct configuration *configuration, struct parts *parts,
		   part_chooser *choose, void *data, GError **error)
{
	return recipe_is_usable(configuration->recipe) ?
		       compile_by_recipe(configuration, parts, choose, data, error) :
		       compile_with_make(configuration, parts, error);
}
