// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/release.h"

#include "lib/arch/arch.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/distribution/distribution.h"
#include "lib/kernel/roots.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define GET_A_GUEST \
	"run scripts/fetch-kernel in Spile's sources, or install a kernel and its headers"

/* Where Debian, Ubuntu, Fedora, RHEL, Arch and openSUSE keep each part of a kernel. */
static const char *const module_places[] = { "/lib/modules/%s", "/usr/lib/modules/%s", NULL };
static const char *const header_places[] = { "/lib/modules/%s/build", "/usr/lib/modules/%s/build",
					     "/usr/src/kernels/%s", "/usr/src/linux-headers-%s",
					     NULL };
static const char *const image_places[] = { "/boot/vmlinuz-%s", "/lib/modules/%s/vmlinuz",
					    "/usr/lib/modules/%s/vmlinuz", NULL };
static const char *const config_places[] = { "/boot/config-%s", "/lib/modules/%s/config",
					     "/usr/lib/modules/%s/config", NULL };

static char *running_name(void)
{
	struct utsname system;

	return g_strdup(uname(&system) ? "" : system.release);
}

/* Looks in the release's own root, and then on the machine itself. */
static char *find_part(const struct release *release, const char *const *places)
{
	return root_find(release->root, release->name, places) ?:
								 root_find("", release->name, places);
}

/* The build tree's .config, or else the copy beside the image, or else "". */
static char *config_path(const struct release *release)
{
	g_autofree char *in_tree = g_build_filename(release->build_folder, ".config", NULL);

	return !access(in_tree, R_OK)		 ? g_steal_pointer(&in_tree) :
	       find_part(release, config_places) ?:
						   g_strdup("");
}

/* The file is only searched, since parsing all of it would add a third to the time of pass 1. */
static const struct arch *configured_arch(const struct release *release)
{
	g_autofree char *path = config_path(release);
	g_autoptr(GBytes) config = file_read(path, NULL);
	size_t size = 0;
	const char *text = config ? g_bytes_get_data(config, &size) : NULL;

	for (const struct arch *const *arch = arches; text && *arch; arch++) {
		g_autofree char *line =
			g_strconcat("\n", (*arch)->kernel.config_option, "=y\n", NULL);

		if (memmem(text, size, line, strlen(line)))
			return *arch;
	}
	return NULL;
}

static struct release *release_in(const char *root, const char *name)
{
	struct release *release = g_new0(struct release, 1);
	g_autofree char *running = running_name();

	release->name = g_strdup(name);
	release->running = !strcmp(name, running);
	release->modules_folder = root_find(root, name, module_places) ?:
					  g_strconcat(root, "/lib/modules/", name, NULL);
	/* In a guest, /lib/modules has a link into the root that the kernel came from. */
	release->root = *root ? g_strdup(root) : root_of_modules(release->modules_folder);
	release->build_folder = find_part(release, header_places) ?:
					g_build_filename(release->modules_folder, "build", NULL);
	release->image = find_part(release, image_places);
	return release;
}

void release_destroy(struct release *release)
{
	g_free(release->name);
	g_free(release->root);
	g_free(release->build_folder);
	g_free(release->modules_folder);
	g_free(release->image);
	g_clear_pointer(&release->config, g_hash_table_unref);
	g_free(release);
}

/* Every kernel that there is: the installed ones, the newest first, and then the fetched ones. */
static GPtrArray *list_releases(void)
{
	GPtrArray *releases = g_ptr_array_new_with_free_func((GDestroyNotify)release_destroy);
	g_autoptr(GPtrArray) roots = roots_list();

	for (guint i = 0; i < roots->len; i++) {
		g_autoptr(GPtrArray) names = root_list_releases(roots->pdata[i]);

		for (guint j = 0; j < names->len; j++)
			g_ptr_array_add(releases, release_in(roots->pdata[i], names->pdata[j]));
	}
	return releases;
}

static bool is_usable(struct release *release)
{
	return release_require_headers(release, NULL) && release_require_bootable(release, NULL);
}

/*
 * Positive if `a` is the better choice. A complete kernel wins over a leftover, an installed one
 * over a fetched one, a plain one over a real-time one, and then the newer one.
 */
static int compare_merit(struct release *a, struct release *b)
{
	return is_usable(a) - is_usable(b)						   ?:
		       release_require_headers(a, NULL) - release_require_headers(b, NULL) ?:
		       !*a->root - !*b->root						   ?:
		       !*release_config(a, "CONFIG_PREEMPT_RT") - !*release_config(b, "CONFIG_PREEMPT_RT") ?:
		       strverscmp(a->name, b->name);
}

typedef bool name_test(const char *name, const char *wanted);

static bool is_named(const char *name, const char *wanted)
{
	return !strcmp(name, wanted);
}

static bool starts_with_words(const char *name, const char *wanted)
{
	return !*wanted ||
	       (g_str_has_prefix(name, wanted) && !g_ascii_isalnum(name[strlen(wanted)]));
}

/* Matches such as "6.12-rt": the start of a release, and a flavour from further on in it. */
static bool starts_with_flavour(const char *name, const char *wanted)
{
	const char *flavour = strrchr(wanted, '-');
	g_autofree char *start = g_strndup(wanted, flavour ? (size_t)(flavour - wanted) : 0);
	const char *found = flavour && g_ascii_isalpha(flavour[1]) ? strstr(name, flavour) : NULL;

	return found && starts_with_words(found, flavour) && starts_with_words(name, start);
}

/* Takes the best release that matches out of the list, and returns it. NULL if none matches. */
static struct release *take_best(GPtrArray *releases, name_test *matches, const char *wanted)
{
	struct release *best = NULL;
	guint at = 0;

	for (guint i = 0; i < releases->len; i++) {
		struct release *release = releases->pdata[i];

		if (matches(release->name, wanted) && (!best || compare_merit(release, best) > 0)) {
			best = release;
			at = i;
		}
	}
	return best ? g_ptr_array_steal_index(releases, at) : NULL;
}

static struct release *release_named(const char *name)
{
	g_autoptr(GPtrArray) releases = list_releases();

	return take_best(releases, is_named, name) ?: release_in("", name);
}

static struct release *release_from_tree(const char *tree, GError **error)
{
	g_autofree char *path = g_build_filename(tree, "include/generated/utsrelease.h", NULL);
	g_autofree char *definition = file_read_trimmed(path);
	g_auto(GStrv) parts = g_strsplit(definition ?: "", "\"", 3);

	if (g_strv_length(parts) != 3) {
		fail(error, "%s is not a prepared kernel build tree: cannot read %s", tree, path);
		return NULL;
	}

	struct release *release = release_named(parts[1]);
	g_autofree char *parent = g_path_get_dirname(tree);
	g_autofree char *module_list = g_build_filename(parent, "modules.dep", NULL);

	g_free(release->build_folder);
	release->build_folder = g_strdup(tree);
	/* The tree may be the "build" link of a kernel that was installed under another root. */
	if (!access(module_list, F_OK)) {
		g_free(release->modules_folder);
		g_free(release->root);
		g_free(release->image);
		release->modules_folder = g_strdup(parent);
		release->root = root_of_modules(parent);
		release->image = root_find(parent, "", (const char *const[]){ "/vmlinuz", NULL }) ?:
					 find_part(release, image_places);
	}
	return release;
}

static void refuse_unknown(const char *wanted, const GPtrArray *releases, GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < releases->len; i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "",
				       ((const struct release *)releases->pdata[i])->name);
	fail(error, "kernel '%s' is not installed; the installed ones are: %s", wanted,
	     list->len ? list->str : "none");
}

/* A kernel whose configuration names no known processor is given this machine's, so that it can
 * still be listed. release_require_traceable() refuses it if it is for another. */
static struct release *with_arch(struct release *release)
{
	struct utsname system;

	if (!release)
		return NULL;
	if (release->running && !uname(&system))
		release->arch = arch_named(system.machine);
	release->arch = release->arch ?: configured_arch(release) ?: arch_host();
	return release;
}

static struct release *find_wanted(const char *wanted, GError **error)
{
	g_autofree char *running = running_name();

	if (!wanted)
		return release_in("", running);
	if (wanted[0] == '/')
		return release_from_tree(wanted, error);
	if (!strcmp(wanted, running))
		return release_named(running);

	g_autoptr(GPtrArray) releases = list_releases();
	g_autofree char *fetched = roots_release_named(wanted);
	struct release *release = take_best(releases, is_named, fetched ?: wanted);

	if (!release && *wanted)
		release = take_best(releases, starts_with_words, wanted) ?:
				  take_best(releases, starts_with_flavour, wanted);
	if (!release)
		refuse_unknown(wanted, releases, error);
	return release;
}

struct release *release_find(const char *wanted, GError **error)
{
	return with_arch(find_wanted(wanted, error));
}

struct release *release_find_for_guest(GError **error)
{
	g_autofree char *running = running_name();
	struct release *release = release_named(running);

	if (is_usable(release))
		return with_arch(release);
	release_destroy(release);

	g_autoptr(GPtrArray) releases = list_releases();

	release = take_best(releases, starts_with_words, "");
	if (!release)
		fail(error, "no kernel is installed for the guest: " GET_A_GUEST);
	return with_arch(release);
}

bool release_require_headers(const struct release *release, GError **error)
{
	g_autofree char *symbols = g_build_filename(release->build_folder, "Module.symvers", NULL);

	if (!access(symbols, R_OK))
		return true;

	g_autofree char *package = distribution_package(PACKAGE_KERNEL_HEADERS, release->name);

	return fail(error, "the headers of kernel %s are not installed: install %s%s",
		    release->name, package,
		    release->running ? ", or use --vm to trace an installed kernel in a guest" :
				       "");
}

bool release_require_traceable(struct release *release, GError **error)
{
	/* CONFIG_MMU tells another processor's configuration from one that is missing. */
	if (*release_config(release, "CONFIG_MMU") &&
	    !*release_config(release, release->arch->kernel.config_option))
		return fail(error, "kernel %s is not built for %s", release->name,
			    release->arch->title);
	/* Kernel commit 23ef9d439769 gave the option its shorter name. */
	if (*release_config(release, "CONFIG_CFI_CLANG") || *release_config(release, "CONFIG_CFI"))
		return fail(
			error,
			"kernel %s checks the types of indirect calls (CONFIG_CFI), and would trap on Spile's probes: use a kernel that was built without that",
			release->name);
	return true;
}

bool release_require_bootable(struct release *release, GError **error)
{
	if (!release->image) {
		g_autofree char *package =
			distribution_package(PACKAGE_KERNEL_IMAGE, release->name);

		return fail(error, "kernel %s has no image to boot: install %s", release->name,
			    package);
	}
	if (access(release->image, R_OK))
		return fail(error, "cannot boot %s, as this user may not read it: " GET_A_GUEST,
			    release->image);
	if (!*release_config(release, "CONFIG_9P_FS"))
		return fail(
			error,
			"kernel %s cannot be a guest, as it has no 9p file system: " GET_A_GUEST,
			release->name);
	return true;
}

char *release_tools_folder(const struct release *release)
{
	g_autofree char *fetched = root_fetched_release(release->root);

	return fetched ? g_build_filename(release->root, "usr/bin", NULL) : NULL;
}

GPtrArray *release_debug_roots(const struct release *release)
{
	GPtrArray *roots = roots_list();

	for (guint i = roots->len; --i;) {
		g_autofree char *fetched = root_fetched_release(roots->pdata[i]);

		if (g_strcmp0(fetched, release->name) != 0)
			g_ptr_array_remove_index(roots, i);
	}
	if (!g_ptr_array_find_with_equal_func(roots, release->root, g_str_equal, NULL))
		g_ptr_array_insert(roots, 0, g_strdup(release->root));
	return roots;
}

static GHashTable *read_config(const struct release *release)
{
	GHashTable *config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *path = config_path(release);
	g_autofree char *text = file_read_trimmed(path);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (line[0] == '#' || !strchr(line, '='))
			continue;

		char *value = g_strdup(line);
		char *name = strsep(&value, "=");

		if (value[0] == '"') {
			value++;
			value[strcspn(value, "\"")] = '\0';
		}
		g_hash_table_replace(config, name, value);
	}
	return config;
}

const char *release_config(struct release *release, const char *option)
{
	if (!release->config)
		release->config = read_config(release);
	return g_hash_table_lookup(release->config, option) ?: "";
}

/* Returns the line of a depmod list that begins with the path of module `name`. */
static char *find_module_line(const char *list, const char *name)
{
	g_autofree char *file = g_strconcat("/", name, ".ko", NULL);

	for (const char *hit = list; (hit = strstr(hit, file)); hit++) {
		const char *newline = memrchr(list, '\n', (size_t)(hit - list));
		const char *line = newline ? newline + 1 : list;

		if (!memchr(line, ':', (size_t)(hit - line)))
			return g_strndup(line, strcspn(line, "\n"));
	}
	return NULL;
}

bool release_find_modules(const struct release *release, const char *const *names, GPtrArray *paths,
			  GError **error)
{
	g_autofree char *loadable_path =
		g_build_filename(release->modules_folder, "modules.dep", NULL);
	g_autofree char *builtin_path =
		g_build_filename(release->modules_folder, "modules.builtin", NULL);
	g_autofree char *loadable = file_read_trimmed(loadable_path);
	g_autofree char *builtin = file_read_trimmed(builtin_path);

	for (; *names; names++) {
		g_autofree char *line = find_module_line(loadable ?: "", *names);
		g_autofree char *built_in = find_module_line(builtin ?: "", *names);

		if (built_in)
			continue;
		if (!line)
			return fail(error, "kernel %s has no module '%s' in %s", release->name,
				    *names, loadable_path);

		g_auto(GStrv) files = g_strsplit_set(line, ": ", -1);

		for (guint i = g_strv_length(files); i--;) {
			g_autofree char *path =
				g_build_filename(release->modules_folder, files[i], NULL);

			if (*files[i] &&
			    !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
				g_ptr_array_add(paths, g_steal_pointer(&path));
		}
	}
	return true;
}
