// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/settings.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"

#include <inttypes.h>
#include <string.h>

enum {
	LONGEST_SHOWN_COMMAND = 80
};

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

/* In a module of several examples, each global is named as in "cpu.top". This gives the "top". */
static const char *bare_name(const char *name)
{
	return strchr(name, '.') ? strchr(name, '.') + 1 : name;
}

/* The globals of a lone example have bare names, and its own name is the module's title. */
static bool is_named(const struct job *job, const struct script_global *global, const char *name)
{
	g_autofree char *titled = g_strconcat(job->metadata.title ?: "", ".", global->name, NULL);

	return !strcmp(global->name, name) || !strcmp(bare_name(global->name), name) ||
	       (job->metadata.title && !strcmp(titled, name));
}

static bool resolve_setting(struct job *job, const char *text, GError **error)
{
	const char *value = strchr(text, '=') + 1;
	const char *name = arena_strndup(job->arena, text, (size_t)(value - 1 - text));
	g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
	struct suggestion suggestion = { .wanted = name };
	bool is_used = false;

	for (uint32_t i = 0; i < job->metadata.globals.count; i++) {
		const struct script_global *global = &job->metadata.globals.items[i];

		suggestion_offer(&suggestion,
				 strchr(name, '.') ? global->name : bare_name(global->name));
		/* A script's global comes before a namesake in the tapset, which it hides. */
		if (!is_named(job, global, name) || !g_hash_table_add(found, (char *)global->name))
			continue;
		if (!add_setting(job, i, value, error))
			return false;
		is_used |= global->kind != SPILE_GLOBAL_UNUSED;
	}
	if (!g_hash_table_size(found)) {
		const char *hint = suggestion_hint(&suggestion, job->arena);

		return fail(error,
			    "cannot set '%s': the script has no scalar global of that name%s%s",
			    name, hint ? "; " : "", hint ?: "");
	}
	/* The spile-run in a guest gives this warning itself. */
	if (!is_used && !job->options->in_guest)
		run_options_warn(job->options, "%s has no effect: the script never uses '%s'", text,
				 name);
	return true;
}

/* Resolves either the settings that name an example, or the others. */
static bool resolve_some(struct job *job, bool with_example, GError **error)
{
	for (guint i = 0; i < job->options->settings->len; i++) {
		const char *text = job->options->settings->pdata[i];

		if ((text[strcspn(text, ".=")] == '.') == with_example &&
		    !resolve_setting(job, text, error))
			return false;
	}
	return true;
}

/* Gives a global of the tapset the start of a text, in each script that has that global. */
static void tell_tapset(struct job *job, const char *global, const char *whole)
{
	const size_t most = (size_t)MIN(job->metadata.string_room, LONGEST_SHOWN_COMMAND);
	const char *shown =
		strlen(whole) <= most || most < strlen("...") ?
			arena_strndup(job->arena, whole, MIN(strlen(whole), most)) :
			arena_printf(job->arena, "%.*s...", (int)(most - strlen("...")), whole);

	for (uint32_t i = 0; i < job->metadata.globals.count; i++)
		if (job->metadata.globals.items[i].kind == SPILE_GLOBAL_STRING &&
		    !strcmp(bare_name(job->metadata.globals.items[i].name), global))
			LIST_APPEND(job->arena, job->settings,
				    ((struct global_setting){ .index = i, .string = shown }));
}

bool settings_resolve(struct job *job, GError **error)
{
	const struct run_options *options = job->options;

	/* Only spile-run knows whether the target is a command, and the tapset's choice depends on
	 * that. */
	if (run_options_target_command(options)) {
		g_autofree char *command = options->command_line ?
						   g_strdup(options->command_line) :
						   g_strjoinv(" ", options->command_argv);

		tell_tapset(job, SPILE_GLOBAL_TARGET_COMMAND, command);
	}
	if (run_options_are_narrowed(options)) {
		g_autofree char *narrowing = run_options_describe_narrowing(options);

		tell_tapset(job, SPILE_GLOBAL_NARROWING, narrowing);
	}
	/* Settings are made in order, so one for a single example wins over one for all. */
	return resolve_some(job, false, error) && resolve_some(job, true, error);
}
