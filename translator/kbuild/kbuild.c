// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/kbuild.h"

#include "lib/arch/arch.h"
#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/kernel/module_image.h"

#include <string.h>

G_STATIC_ASSERT(sizeof(KBUILD_MODULE) == MODULE_NAME_LONGEST + 1);

enum {
	CACHED_ENTRIES = 32 /* a kernel takes two */
};

/*
 * The start of every Kbuild file. The ftrace flags are removed so that no probe can fire inside a
 * handler, and those for LTO so that each object has an ELF symbol table. If gcc does not track
 * macros, it reads headers sooner and reports a mistake where the macro is used. The script's own
 * flags save the compiler's memory and time: gcc's search for identical functions compares each
 * pair of similar handlers, each warning is kept, and by default gcc lets its heap double before it
 * collects garbage.
 */
static const char common_rules[] =
	"obj-m := " KBUILD_MODULE ".o\n" KBUILD_MODULE "-y := " KBUILD_SCRIPT ".o\n"
	"ccflags-y := -I$(src) -I$(src)/" KBUILD_PORTS "$(UTS_MACHINE)\n"
	"ccflags-y += -std=gnu11 -Wno-declaration-after-statement -Wno-error\n"
	"ccflags-$(CONFIG_CC_IS_GCC) += -ftrack-macro-expansion=0\n"
	"ccflags-remove-y := $(CC_FLAGS_FTRACE) $(CC_FLAGS_LTO)\n"
	"frame_limit := $(if $(CONFIG_CC_IS_CLANG),-Wframe-larger-than=1024 -Werror=frame-larger-than=,"
	"-Werror=frame-larger-than=1024)\n"
	"CFLAGS_" KBUILD_SCRIPT
	".o := $(frame_limit) -Wno-unused $(call cc-option,-fno-ipa-icf --param=ggc-min-expand=25)\n";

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
		const GPtrArray *settings, uint64_t most_memory, GString *output, GError **error)
{
	g_autofree char *path = g_build_filename(work, "Kbuild", NULL);
	g_autofree char *text = g_strconcat(common_rules, rules, NULL);
	g_autofree char *module_folder = g_strconcat("M=", work, NULL);
	/* Without MO=, Linux 6.13 and later build in a copied tree, over its Module.symvers. */
	g_autofree char *output_folder = g_strconcat("MO=", work, NULL);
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
		output_folder,
		arch,
		jobs,
		"modules",
		"CONFIG_DEBUG_INFO=",
		"CONFIG_DEBUG_INFO_BTF_MODULES=",
		*release_config(release, "CONFIG_CC_IS_CLANG") ? "LLVM=1" : NULL,
		NULL,
	};
	struct spawn spawn = { .most_memory = most_memory };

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

GVariant *kbuild_load_entry(const char *path, const char *type)
{
	g_autoptr(GBytes) file = cache_has(path) ? file_read(path, NULL) : NULL;

	return file ? g_variant_ref_sink(
			      g_variant_new_from_bytes(G_VARIANT_TYPE(type), file, FALSE)) :
		      NULL;
}

bool kbuild_store_entry(const char *path, GVariant *entry, GError **error)
{
	g_autoptr(GBytes) contents = g_variant_get_data_as_bytes(entry);

	return cache_store(path, contents, CACHED_ENTRIES, error);
}
