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

struct recorder {
	GVariantBuilder commands;
	GPtrArray *inputs;
	bool in_module_folder;
	/* The script's source, and the runtime's objects, have been seen in a command. */
	bool compiled, linked;
};

/*
 * Reads the commands of a .cmd file, whose first line is "name := command ; command". Returns NULL
 * if the file is missing or they would need a shell.
 */
static GStrv read_commands(const char *work, const char *file)
{
	g_autofree char *path = g_build_filename(work, file, NULL);
	g_autofree char *text = file_read_trimmed(path);
	char *line = text ? strstr(text, " :=") : NULL;

	if (!line)
		return NULL;
	line += strlen(" :=");
	line[strcspn(line, "\n")] = '\0';
	if (strpbrk(line, "$`|&<>*?("))
		return NULL;

	g_autoptr(GString) general = g_string_new(line);

	g_string_replace(general, work, WORK, 0);
	return g_strsplit(general->str, ";", -1);
}

/* A script includes no kernel header, and even the forced ones would take time to read. */
static bool is_for_headers(const char *word)
{
	return g_str_has_prefix(word, "-I") || g_str_has_prefix(word, "-Wp,-M");
}

/* Returns the word as a path within the module's folder, or NULL if it cannot be one. */
static const char *name_in_work(const char *word)
{
	if (g_str_has_prefix(word, WORK "/"))
		return word + strlen(WORK "/");
	if (g_str_has_prefix(word, "./"))
		return word + strlen("./");
	return strchr("/-", word[0]) ? NULL : word;
}

/* kbuild lists a module's objects in a file, or else one by one. */
static bool stands_for_runtime(const char *word)
{
	const char *name = name_in_work(word) ?: "";

	return g_str_has_suffix(word, KBUILD_MODULE ".mod") || g_str_has_prefix(name, "runtime/");
}

static void add_word(struct recorder *recorder, const char *word, GPtrArray *command)
{
	const char *name = name_in_work(word);

	if (stands_for_runtime(word)) {
		if (recorder->linked)
			return;
		/*
		 * Nothing in the script refers to init_module, so the linker is told to take it
		 * from the archive.
		 */
		g_ptr_array_add(command, "--undefined=init_module");
		if (g_str_has_suffix(word, ".mod"))
			g_ptr_array_add(command, WORK "/" KBUILD_SCRIPT ".o");
		g_ptr_array_add(command, WORK "/" KBUILD_ARCHIVE);
		recorder->linked = true;
		return;
	}
	if (!g_strcmp0(name, KBUILD_SCRIPT ".c")) {
		g_ptr_array_add(command, "-I" DATA);
		g_ptr_array_add(command, "-I" WORK);
		recorder->in_module_folder = !g_str_has_prefix(word, WORK);
		recorder->compiled = true;
	} else if (name && g_str_has_suffix(name, ".o") && strcmp(name, KBUILD_SCRIPT ".o") != 0 &&
		   strcmp(name, KBUILD_MODULE ".o") != 0) {
		g_ptr_array_add(recorder->inputs, g_strdup(name));
	}
	g_ptr_array_add(command, (char *)word);
}

static bool record_command(struct recorder *recorder, char *text)
{
	g_autoptr(GPtrArray) command = g_ptr_array_new();
	g_auto(GStrv) words = NULL;
	g_autofree char *port_flag = NULL;

	g_strstrip(text);
	if (!*text || !strcmp(text, "true") || !strcmp(text, ":"))
		return true;
	if (!g_shell_parse_argv(text, NULL, &words, NULL))
		return false;
	for (char **word = words; *word; word++) {
		const char *port =
			g_str_has_prefix(*word, "-I") ? strstr(*word, "/" KBUILD_PORTS) : NULL;

		/* The processor's folder is the one -I that stays, since script.h needs it. */
		if (port && !port_flag)
			g_ptr_array_add(command, port_flag = g_strconcat("-I" DATA, port, NULL));
		else if (!strcmp(*word, "-include") && word[1])
			word++;
		else if (!is_for_headers(*word))
			add_word(recorder, *word, command);
	}
	g_variant_builder_add_value(
		&recorder->commands,
		g_variant_new_strv((const char **)command->pdata, command->len));
	return true;
}

static bool record_file(struct recorder *recorder, const char *work, const char *file)
{
	g_auto(GStrv) commands = read_commands(work, file);
	bool understood = commands;

	for (char **command = commands; understood && *command; command++)
		understood = record_command(recorder, *command);
	return understood;
}

/* Without objtool's tables, the kernel could not unwind its stack through a handler. */
static bool record_all(struct recorder *recorder, const char *work)
{
	return record_file(recorder, work, "." KBUILD_SCRIPT ".o.cmd") &&
	       record_file(recorder, work, KBUILD_SCRIPT ".objtool") &&
	       record_file(recorder, work, "." KBUILD_MODULE ".o.cmd") &&
	       record_file(recorder, work, "." KBUILD_MODULE ".ko.cmd") && recorder->compiled &&
	       recorder->linked;
}

GVariant *recipe_record(const char *work, GPtrArray *inputs)
{
	struct recorder recorder = { .inputs = inputs };

	g_variant_builder_init(&recorder.commands, G_VARIANT_TYPE("aas"));
	if (!record_all(&recorder, work)) {
		g_ptr_array_set_size(inputs, 0);
		g_variant_builder_clear(&recorder.commands);
		g_variant_builder_init(&recorder.commands, G_VARIANT_TYPE("aas"));
	}
	return g_variant_new(RECIPE_TYPE, (gboolean)recorder.in_module_folder, &recorder.commands);
}

bool recipe_is_usable(GVariant *recipe)
{
	g_autoptr(GVariant) commands = g_variant_get_child_value(recipe, 1);

	return g_variant_n_children(commands);
}

static char *fill_in(const char *word, const char *work)
{
	if (g_str_has_prefix(word, "-I" DATA)) {
		g_autofree char *data = install_data_path(word + strlen("-I" DATA));

		return g_strconcat("-I", data, NULL);
	}

	GString *filled = g_string_new(word);

	g_string_replace(filled, WORK, work, 0);
	return g_string_free(filled, FALSE);
}

bool recipe_replay(GVariant *recipe, const struct release *release, const char *work,
		   GString *output, GError **error)
{
	g_auto(GStrv) environment = kbuild_environment(release, work);
	g_autoptr(GVariant) commands = NULL;
	gboolean in_module_folder;

	g_variant_get(recipe, "(b@aas)", &in_module_folder, &commands);
	/* objtool expects kbuild to have set these. */
	environment =
		g_environ_setenv(environment, "SRCARCH", release->arch->kernel.kbuild_name, TRUE);
	environment = g_environ_setenv(environment, "srctree", release->build_folder, TRUE);
	for (size_t i = 0; i < g_variant_n_children(commands); i++) {
		g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
		g_autofree const char **words = NULL;

		g_variant_get_child(commands, i, "^a&s", &words);
		for (const char **word = words; *word; word++)
			g_ptr_array_add(argv, fill_in(*word, work));
		g_ptr_array_add(argv, NULL);

		const struct spawn spawn = {
			.argv = (const char *const *)argv->pdata,
			.folder = in_module_folder ? work : release->build_folder,
			.environment = (const char *const *)environment,
			.most_memory = memory_limit_bytes(),
		};

		if (!spawn_and_wait(&spawn, output, error))
			return false;
	}
	return true;
}
