#include "lib/release/release.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MODULES_ROOT "/lib/modules"

static char *running_name(void)
{
	struct utsname system;

	return g_strdup(uname(&system) ? "" : system.release);
}

static char *if_exists(char *path)
{
	if (access(path, F_OK))
		g_clear_pointer(&path, g_free);
	return path;
}

static struct release *release_create(const char *name)
{
	struct release *release = g_new0(struct release, 1);
	g_autofree char *running = running_name();

	release->name = g_strdup(name);
	release->running = !strcmp(name, running);
	release->modules_folder = g_build_filename(MODULES_ROOT, name, NULL);
	release->build_folder = g_build_filename(release->modules_folder, "build", NULL);
	release->image =
		if_exists(g_strconcat("/boot/vmlinuz-", name, NULL)) ?:
			if_exists(g_build_filename(release->modules_folder, "vmlinuz", NULL));
	return release;
}

void release_destroy(struct release *release)
{
	g_free(release->name);
	g_free(release->build_folder);
	g_free(release->modules_folder);
	g_free(release->image);
	g_clear_pointer(&release->config, g_hash_table_unref);
	g_free(release);
}

static int newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static GPtrArray *installed_names(void)
{
	GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	g_autoptr(GDir) listing = g_dir_open(MODULES_ROOT, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, newest_first);
	return names;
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

	struct release *release = release_create(parts[1]);

	g_autofree char *parent = g_path_get_dirname(tree);
	g_autofree char *module_list = g_build_filename(parent, "modules.dep", NULL);

	g_free(release->build_folder);
	release->build_folder = g_strdup(tree);
	/* The "build" link of a kernel that was installed under another root. */
	if (!access(module_list, F_OK)) {
		g_free(release->modules_folder);
		release->modules_folder = g_strdup(parent);
		release->image =
			release->image ?: if_exists(g_build_filename(parent, "vmlinuz", NULL));
	}
	return release;
}

static bool is_usable(struct release *release)
{
	return release_require_headers(release, NULL) && release_require_bootable(release, NULL);
}

/* Several flavours can share a prefix: a complete one wins over a newer leftover. */
static struct release *newest_matching(const GPtrArray *names, const char *prefix)
{
	struct release *fallback = NULL;

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];

		if (*prefix &&
		    (!g_str_has_prefix(name, prefix) || g_ascii_isalnum(name[strlen(prefix)])))
			continue;

		struct release *release = release_create(name);

		if (is_usable(release)) {
			g_clear_pointer(&fallback, release_destroy);
			return release;
		}
		if (fallback)
			release_destroy(release);
		else
			fallback = release;
	}
	return fallback;
}

struct release *release_find(const char *wanted, GError **error)
{
	g_autofree char *running = running_name();

	if (!wanted || !strcmp(wanted, running))
		return release_create(running);
	if (wanted[0] == '/')
		return release_from_tree(wanted, error);

	g_autoptr(GPtrArray) names = installed_names();

	if (g_ptr_array_find_with_equal_func(names, wanted, g_str_equal, NULL))
		return release_create(wanted);

	struct release *release = *wanted ? newest_matching(names, wanted) : NULL;

	if (!release) {
		g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);

		fail(error, "kernel '%s' is not installed; the installed ones are: %s", wanted,
		     *list ? list : "none");
	}
	return release;
}

struct release *release_find_for_guest(GError **error)
{
	struct release *release = release_find(NULL, NULL);

	if (is_usable(release))
		return release;
	release_destroy(release);

	g_autoptr(GPtrArray) names = installed_names();

	release = newest_matching(names, "");
	if (!release)
		fail(error, "no kernel is installed for the guest: install linux-image-amd64 and "
			    "linux-headers-amd64");
	return release;
}

bool release_require_headers(const struct release *release, GError **error)
{
	g_autofree char *symbols = g_build_filename(release->build_folder, "Module.symvers", NULL);

	if (!access(symbols, R_OK))
		return true;
	return fail(error, "the headers of kernel %s are not installed: install linux-headers-%s%s",
		    release->name, release->name,
		    release->running ? ", or use --vm to trace an installed kernel in a guest" :
				       "");
}

bool release_require_bootable(struct release *release, GError **error)
{
	if (!release->image)
		return fail(error, "kernel %s has no image to boot: install linux-image-%s",
			    release->name, release->name);
	if (access(release->image, R_OK))
		return fail(error, "cannot boot %s: this user may not read it", release->image);
	if (!*release_config(release, "CONFIG_9P_FS"))
		return fail(error,
			    "kernel %s cannot be a guest, as it has no 9p file system: install "
			    "linux-image-amd64",
			    release->name);
	return true;
}

static GHashTable *read_config(const struct release *release)
{
	GHashTable *config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *in_tree = g_build_filename(release->build_folder, ".config", NULL);
	g_autofree char *in_boot = g_strconcat("/boot/config-", release->name, NULL);
	g_autofree char *text = file_read_trimmed(in_tree) ?: file_read_trimmed(in_boot);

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
