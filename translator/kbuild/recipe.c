// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/recipe.h"

#include "lib/arch/arch.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/cli/memory_limit.h"
#include "translator/kbuild/kbuild.h"

#include <string.h>

#define WORK "@WORK@"
#define DATA "@DATA@" /* the folder in which the runtime's sources are installed */
#define PART "@PART@" /* the name of a part's source, without its ".c" */
#define FIRST_HEADER "@FIRST_HEADER@" /* the only header that gcc takes in precompiled form */

struct recorder {
	const char *work;
	enum recipe_step step;
	GVariantBuilder commands; /* of that step */
	GPtrArray *inputs;
	bool in_module_folder;
	bool has_seen_input; /* the step's source, or the objects that it links, are in a command */
};

/*
 * Reads the commands of a .cmd file, whose first line is "name := command ; command". Returns NULL
 * if the file is missing or they would need a shell.
 */
static GStrv read_commands(const struct recorder *recorder, const char *file)
{
	g_autofree char *path = g_build_filename(recorder->work, file, NULL);
	g_autofree char *text = file_read_trimmed(path);
	char *line = text ? strstr(text, " :=") : NULL;

	if (!line)
		return NULL;
	line += strlen(" :=");
	line[strcspn(line, "\n")] = '\0';
	if (strpbrk(line, "$`|&<>*?("))
		return NULL;

	g_autoptr(GString) general = g_string_new(line);

	g_string_replace(general, recorder->work, WORK, 0);
	if (recorder->step == RECIPE_COMPILE_PART)
		g_string_replace(general, KBUILD_STAND_IN, PART, 0);
	return g_strsplit(general->str, ";", -1);
}

/* Returns the word as a path within the module's folder, or "" if it cannot be one. */
static const char *name_in_work(const char *word)
{
	if (g_str_has_prefix(word, WORK "/"))
		return word + strlen(WORK "/");
	if (g_str_has_prefix(word, "./"))
		return word + strlen("./");
	return strchr("/-", word[0]) ? "" : word;
}

/* A script includes no kernel header, and even the forced ones would take time to read. */
static void adapt_script_command(struct recorder *recorder, GStrv words, GStrvBuilder *command)
{
	for (char **word = words; *word; word++) {
		const char *port = strstr(*word, "/" KBUILD_PORTS);

		if (!strcmp(name_in_work(*word), KBUILD_SCRIPT ".c")) {
			g_strv_builder_add(command, "-I" DATA);
			g_strv_builder_add(command, "-I" WORK);
			recorder->in_module_folder = !g_str_has_prefix(*word, WORK);
			recorder->has_seen_input = true;
		}
		if (!strcmp(*word, "-include") && word[1]) {
			word++;
		} else if (g_str_has_prefix(*word, "-I") && port) {
			/* The processor's folder stays, since script.h needs it. */
			g_autofree char *flag = g_strconcat("-I" DATA, port, NULL);

			g_strv_builder_add(command, flag);
		} else if (!g_str_has_prefix(*word, "-I") && !g_str_has_prefix(*word, "-Wp,-M")) {
			g_strv_builder_add(command, *word);
		}
	}
}

/* A part starts with the precompiled headers, if it is to have them. */
static void adapt_part_command(struct recorder *recorder, GStrv words, GStrvBuilder *command)
{
	bool has_first_header = false;

	for (char **word = words; *word; word++) {
		const bool includes = !strcmp(*word, "-include") && word[1];

		if (includes && !has_first_header) {
			g_strv_builder_add(command, "-include");
			g_strv_builder_add(command, FIRST_HEADER);
			has_first_header = true;
		}
		if (!strcmp(name_in_work(*word), PART ".c"))
			recorder->has_seen_input = true;
		if (includes && !strcmp(name_in_work(word[1]), KBUILD_FIRST_HEADER))
			word++;
		else if (!g_str_has_prefix(*word, "-Wp,-M"))
			g_strv_builder_add(command, *word);
	}
}

/* kbuild lists a module's objects in a file, or else one by one. */
static bool is_linked_into_module(const char *word)
{
	const char *name = name_in_work(word);

	return g_str_has_suffix(word, KBUILD_MODULE ".mod") || !strcmp(name, KBUILD_SCRIPT ".o") ||
	       !strcmp(name, KBUILD_STAND_IN ".o");
}

/* For the steps that work on objects. An object that no step makes is an input of the recipe. */
static void adapt_link_command(struct recorder *recorder, GStrv words, GStrvBuilder *command)
{
	for (char **word = words; *word; word++) {
		const char *name = name_in_work(*word);

		if (is_linked_into_module(*word)) {
			if (!recorder->has_seen_input)
				g_strv_builder_add(command, "@" WORK "/" RECIPE_LINK_ARGUMENTS);
			recorder->has_seen_input = true;
			continue;
		}
		if (!strcmp(name, KBUILD_MODULE ".o"))
			recorder->has_seen_input |= recorder->step != RECIPE_LINK;
		else if (g_str_has_suffix(name, ".o") && strcmp(name, RECIPE_CHECKSUMS) != 0)
			g_ptr_array_add(recorder->inputs, g_strdup(name));
		g_strv_builder_add(command, *word);
	}
}

static const struct {
	const char *files[2]; /* that hold the step's commands; runtime.mk writes some of them */
	void (*adapt)(struct recorder *recorder, GStrv words, GStrvBuilder *command);
} steps[RECIPE_STEP_COUNT] = {
	[RECIPE_COMPILE_SCRIPT] = { { "." KBUILD_SCRIPT ".o.cmd", KBUILD_SCRIPT ".objtool" },
				    adapt_script_command },
	[RECIPE_COMPILE_PART] = { { KBUILD_COMPAT ".stand_in.o.cmd", KBUILD_STAND_IN ".objtool" },
				  adapt_part_command },
	[RECIPE_LINK] = { { "." KBUILD_MODULE ".o.cmd" }, adapt_link_command },
	[RECIPE_MODPOST] = { { "modpost.command" }, adapt_link_command },
	[RECIPE_FINISH] = { { "." KBUILD_MODULE ".ko.cmd" }, adapt_link_command },
};

static bool record_command(struct recorder *recorder, char *text)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_auto(GStrv) words = NULL;

	g_strstrip(text);
	if (!*text || !strcmp(text, "true") || !strcmp(text, ":"))
		return true;
	if (!g_shell_parse_argv(text, NULL, &words, NULL))
		return false;
	steps[recorder->step].adapt(recorder, words, command);

	g_auto(GStrv) adapted = g_strv_builder_end(command);

	g_variant_builder_add(&recorder->commands, "^as", adapted);
	return true;
}

static bool record_file(struct recorder *recorder, const char *file)
{
	g_auto(GStrv) commands = read_commands(recorder, file);
	bool understood = commands;

	for (char **command = commands; understood && *command; command++)
		understood = record_command(recorder, *command);
	return understood;
}

static bool record_step(struct recorder *recorder, GVariantBuilder *recorded)
{
	const char *const *files = steps[recorder->step].files;

	recorder->has_seen_input = false;
	g_variant_builder_init(&recorder->commands, G_VARIANT_TYPE("aas"));

	const bool understood =
		record_file(recorder, files[0]) && (!files[1] || record_file(recorder, files[1]));

	g_variant_builder_add(recorded, "aas", &recorder->commands);
	return understood && recorder->has_seen_input;
}

GVariant *recipe_record(const char *work, GPtrArray *inputs)
{
	struct recorder recorder = { .work = work, .inputs = inputs };
	g_auto(GVariantBuilder) recorded = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aaas"));

	for (; recorder.step < RECIPE_STEP_COUNT; recorder.step++)
		if (!record_step(&recorder, &recorded)) {
			g_ptr_array_set_size(inputs, 0);
			return g_variant_new(RECIPE_TYPE, FALSE, NULL);
		}
	return g_variant_new(RECIPE_TYPE, (gboolean)recorder.in_module_folder, &recorded);
}

bool recipe_is_usable(GVariant *recipe)
{
	g_autoptr(GVariant) recorded = g_variant_get_child_value(recipe, 1);

	return g_variant_n_children(recorded) == RECIPE_STEP_COUNT;
}

/* Returns a command's words, or NULL if the step has no more commands. */
static GStrv command_at(GVariant *recipe, enum recipe_step step, size_t number)
{
	g_autoptr(GVariant) recorded = g_variant_get_child_value(recipe, 1);
	g_autoptr(GVariant) commands = g_variant_get_child_value(recorded, step);
	GStrv words = NULL;

	if (number < g_variant_n_children(commands))
		g_variant_get_child(commands, number, "^as", &words);
	return words;
}

char *recipe_compiler(GVariant *recipe)
{
	g_auto(GStrv) words = command_at(recipe, RECIPE_COMPILE_PART, 0);

	return g_strdup(words[0]);
}

static char *fill_in(const char *word, const struct replay *replay)
{
	if (g_str_has_prefix(word, "-I" DATA)) {
		g_autofree char *data = install_data_path(word + strlen("-I" DATA));

		return g_strconcat("-I", data, NULL);
	}

	GString *filled = g_string_new(word);
	/* What the module shares with user space must not see the kernel's names. */
	const bool is_freestanding =
		replay->part && g_str_has_prefix(replay->part, "runtime/common/");

	g_string_replace(filled, FIRST_HEADER,
			 is_freestanding ? "/dev/null" : WORK "/" KBUILD_FIRST_HEADER, 0);
	if (replay->part) {
		g_autofree char *stem =
			g_strndup(replay->part, strlen(replay->part) - strlen(".c"));

		g_string_replace(filled, PART, stem, 0);
	}
	g_string_replace(filled, WORK, replay->work, 0);
	return g_string_free(filled, FALSE);
}

static bool start_command(struct replay *replay, GStrv words, GError **error)
{
	const struct release *release = replay->release;
	g_auto(GStrv) environment = kbuild_environment(release, replay->work);
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
	gboolean in_module_folder;

	g_variant_get_child(replay->recipe, 0, "b", &in_module_folder);
	/* objtool expects kbuild to have set these. */
	environment =
		g_environ_setenv(environment, "SRCARCH", release->arch->kernel.kbuild_name, TRUE);
	environment = g_environ_setenv(environment, "srctree", release->build_folder, TRUE);
	for (char **word = words; *word; word++)
		g_ptr_array_add(argv, fill_in(*word, replay));
	g_ptr_array_add(argv, NULL);

	const struct spawn spawn = {
		.argv = (const char *const *)argv->pdata,
		.folder = in_module_folder ? replay->work : release->build_folder,
		.environment = (const char *const *)environment,
		.most_memory = memory_limit_bytes(),
	};

	return spawn_start(&spawn, &replay->running, error);
}

bool replay_advance(struct replay *replay, GError **error)
{
	if (replay->running.pid && !spawn_finish(&replay->running, replay->output, error))
		return false;

	g_auto(GStrv) words = command_at(replay->recipe, replay->step, replay->commands_started++);

	return !words || start_command(replay, words, error);
}

bool replay_run(struct replay *replay, GError **error)
{
	do {
		if (!replay_advance(replay, error))
			return false;
	} while (replay->running.pid);
	return true;
}
