// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/kbuild.h"

#include "lib/arch/arch.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/kernel/module_image.h"

#include <string.h>

G_STATIC_ASSERT(sizeof(KBUILD_MODULE) == MODULE_NAME_LONGEST + 1);

/*
 * The start of every Kbuild file. The ftrace flags are removed so that no probe can fire inside a
 * handler. The script's own flags save the compiler's memory and time: gcc's search for identical
 * functions compares each pair of similar handlers, each warning is kept, and by default gcc lets
 * its heap double before it collects garbage.
 */
static const char common_rules[] =
	"obj-m := " KBUILD_MODULE ".o\n" KBUILD_MODULE "-y := " KBUILD_SCRIPT ".o\n"
	"ccflags-y := -I$(src) -I$(src)/" KBUILD_PORTS "$(UTS_MACHINE)\n"
	"ccflags-y += -std=gnu11 -Wno-declaration-after-statement -Wno-error\n"
	"ccflags-remove-y := $(CC_FLAGS_FTRACE)\n"
	"CFLAGS_" KBUILD_SCRIPT
	".o := -Werror=frame-larger-than=1024 -Wno-unused $(call cc-option,-fno-ipa-icf --param=ggc-min-expand=25)\n";

GPtrArray *kbuild_list_runtime(void)
{
	static const char *const folders[] = { "runtime/common", "runtime/kernel" };
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *folder = install_data_path(folders[i]);
		g_autoptr(GPtrArray) names = tree_list(folder);

		/* In a tree that was built in place, objects lie beside the sources. */
		for (guint j = 0; j < names->len; j++)
			if (!g_str_has_suffix(names->pdata[j], ".o"))
				g_ptr_array_add(
					files, g_build_filename(folders[i], names->pdata[j], NULL));
	}
	return files;
}

bool kbuild_stage_runtime(const char *work, GPtrArray *objects, GError **error)
{
	g_autoptr(GPtrArray) files = kbuild_list_runtime();

	for (guint i = 0; i < files->len; i++) {
		const char *name = files->pdata[i];
		const bool stands_in = g_str_has_suffix(name, "/stand_in.c");
		g_autofree char *from = install_data_path(name);
		g_autofree char *to = g_build_filename(
			work, stands_in && objects ? KBUILD_SCRIPT ".c" : name, NULL);

		if (!file_copy(from, to, error))
			return false;
		if (objects && !stands_in && g_str_has_suffix(name, ".c") &&
		    !strstr(name, "/checks/"))
			g_ptr_array_add(objects,
					g_strdup_printf("%.*so", (int)strlen(name) - 1, name));
	}
	return true;
}

GStrv kbuild_environment(const struct release *release, const char *work)
{
	g_autofree char *tools = release_tools_folder(release);
	g_autofree char *path = g_strconcat(tools ?: "", tools ? ":" : "",
					    g_getenv("PATH") ?: "/usr/bin:/bin", NULL);
	GStrv environment = g_new0(char *, 1);

	environment = g_environ_setenv(environment, "PATH", path, TRUE);
	environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
	return g_environ_setenv(environment, "TMPDIR", work, TRUE);
}

bool kbuild_run(struct release *release, const char *work, const char *rules,
		const GPtrArray *settings, const struct spawn *progress, GString *output,
		GError **error)
{
	g_autofree char *path = g_build_filename(work, "Kbuild", NULL);
	g_autofree char *text = g_strconcat(common_rules, rules, NULL);
	g_autofree char *module_folder = g_strconcat("M=", work, NULL);
	g_autofree char *arch = g_strconcat("ARCH=", release->arch->kernel.kbuild_name, NULL);
	g_autofree char *jobs = g_strdup_printf("-j%u", g_get_num_processors());
	g_autofree char *make = g_find_program_in_path("make");
	g_auto(GStrv) environment = kbuild_environment(release, work);
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	const char *const words[] = {
		"make",
		"-C",
		release->build_folder,
		module_folder,
		arch,
		jobs,
		"modules",
		"CONFIG_DEBUG_INFO=",
		"CONFIG_DEBUG_INFO_BTF_MODULES=",
		*release_config(release, "CONFIG_CC_IS_CLANG") ? "LLVM=1" : NULL,
		NULL,
	};
	struct spawn spawn = progress ? *progress : (struct spawn){ 0 };

	if (!make)
		return fail(error, "building a module needs make: install it");
	g_autofree char *tree = realpath(release->build_folder, NULL);

	if (tree && !is_plain_for_make(tree, "~"))
		return fail(
			error,
			"the kernel's makefiles cannot be run safely in %s: move it to a path of letters, digits and " PLAIN_PUNCTUATION,
			tree);
	for (const char *const *word = words; *word; word++)
		g_ptr_array_add(argv, (char *)*word);
	for (guint i = 0; settings && i < settings->len; i++)
		g_ptr_array_add(argv, settings->pdata[i]);
	g_ptr_array_add(argv, NULL);
	spawn.argv = (const char *const *)argv->pdata;
	spawn.environment = (const char *const *)environment;
	return file_replace(path, text, strlen(text), error) &&
	       spawn_and_wait(&spawn, output, error);
}
