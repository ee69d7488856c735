#include "translator/kbuild/recipe.h"

#include "lib/base/files.h"
#include "lib/base/install.h"
#include "translator/kbuild/kbuild.h"

#include <string.h>

#define WORK "@WORK@"
#define INCLUDE_RUNTIME "@INCLUDE_RUNTIME@"

struct recorder {
	GVariantBuilder commands;
	GPtrArray *inputs;
	bool compiled, linked;
};

/* A .cmd file's first line is "name := command ; command". Returns NULL if it would need a shell.
 */
static GStrv read_commands(const char *work, const char *target)
{
	g_autofree char *path = g_strdup_printf("%s/.%s.cmd", work, target);
	g_autofree char *text = file_read_trimmed(path);
	char *line = text ? strstr(text, " := ") : NULL;

	if (!line)
		return NULL;
	line += strlen(" := ");
	line[strcspn(line, "\n")] = '\0';
	if (strpbrk(line, "$`|&<>*?(") || !strstr(line, work))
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

static void add_word(struct recorder *recorder, const char *word, GPtrArray *command)
{
	const char *name = g_str_has_prefix(word, WORK "/") ? word + strlen(WORK "/") : NULL;

	if (!strcmp(word, "@" WORK "/" KBUILD_MODULE ".mod")) {
		/* From an archive, only the parts of the runtime that the script uses are linked.
		 */
		g_ptr_array_add(command, "--undefined=init_module");
		g_ptr_array_add(command, WORK "/" KBUILD_SCRIPT ".o");
		g_ptr_array_add(command, WORK "/" KBUILD_ARCHIVE);
		recorder->linked = true;
		return;
	}
	if (!g_strcmp0(name, KBUILD_SCRIPT ".c")) {
		g_ptr_array_add(command, INCLUDE_RUNTIME);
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

	g_strstrip(text);
	if (!*text || !strcmp(text, "true") || !strcmp(text, ":"))
		return true;
	if (!g_shell_parse_argv(text, NULL, &words, NULL))
		return false;
	for (char **word = words; *word; word++) {
		if (!strcmp(*word, "-include") && word[1])
			word++;
		else if (!is_for_headers(*word))
			add_word(recorder, *word, command);
	}
	g_variant_builder_add_value(
		&recorder->commands,
		g_variant_new_strv((const char **)command->pdata, command->len));
	return true;
}

GVariant *recipe_record(const char *work, GPtrArray *inputs)
{
	static const char *const targets[] = { KBUILD_SCRIPT ".o", KBUILD_MODULE ".o",
					       KBUILD_MODULE ".ko" };
	struct recorder recorder = { .inputs = inputs };
	bool understood = true;

	g_variant_builder_init(&recorder.commands, G_VARIANT_TYPE(RECIPE_TYPE));
	for (size_t i = 0; understood && i < G_N_ELEMENTS(targets); i++) {
		g_auto(GStrv) commands = read_commands(work, targets[i]);

		understood = commands;
		for (char **command = commands; understood && *command; command++)
			understood = record_command(&recorder, *command);
	}
	if (!understood || !recorder.compiled || !recorder.linked) {
		g_variant_builder_clear(&recorder.commands);
		g_variant_builder_init(&recorder.commands, G_VARIANT_TYPE(RECIPE_TYPE));
	}
	return g_variant_builder_end(&recorder.commands);
}

static char *fill_in(const char *word, const char *work)
{
	if (!strcmp(word, INCLUDE_RUNTIME)) {
		g_autofree char *data = install_data_path("");

		return g_strconcat("-I", data, NULL);
	}

	GString *filled = g_string_new(word);

	g_string_replace(filled, WORK, work, 0);
	return g_string_free(filled, FALSE);
}

bool recipe_replay(GVariant *recipe, const struct release *release, const char *work,
		   GString *output, GError **error)
{
	g_auto(GStrv) environment = kbuild_environment(work);

	/* objtool expects these of kbuild. */
	environment = g_environ_setenv(environment, "SRCARCH", "x86", TRUE);
	environment = g_environ_setenv(environment, "srctree", release->build_folder, TRUE);
	for (size_t i = 0; i < g_variant_n_children(recipe); i++) {
		g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(1, g_free, TRUE);
		g_autofree const char **words = NULL;

		g_variant_get_child(recipe, i, "^a&s", &words);
		for (const char **word = words; *word; word++)
			g_ptr_array_add(argv, fill_in(*word, work));

		const struct spawn spawn = {
			.argv = (const char *const *)argv->pdata,
			.folder = release->build_folder,
			.environment = (const char *const *)environment,
		};

		if (!spawn_and_wait(&spawn, output, error))
			return false;
	}
	return true;
}
