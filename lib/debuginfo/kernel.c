#include "lib/debuginfo/kernel.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/debuginfo/btf_types.h"
#include "lib/debuginfo/elf_image.h"
#include "lib/release/unpack.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum {
	CACHED_IMAGES = 4,
	CACHED_BTF = 8
};

static char *cached_path_for(const char *kind, const char *image, GError **error)
{
	struct digest *digest = digest_create();

	digest_add_file(digest, image);

	g_autofree char *key = digest_finish(digest);

	return cache_path(kind, key, error);
}

/* Unpacking an image takes most of a second, so the result is cached. */
static const char *unpack_image(struct binary *kernel, GError **error)
{
	const char *image = kernel->set->release->image;
	g_autofree char *path = cached_path_for("kernels", image, error);

	if (path && !cache_has(path)) {
		g_autoptr(GBytes) unpacked = unpack_kernel_image(image, error);

		if (!unpacked || !cache_store(path, unpacked, CACHED_IMAGES, error))
			return NULL;
	}
	return path ? arena_strdup(kernel->arena, path) : NULL;
}

/* Debian's headers come with a vmlinux that is BTF alone. */
static bool holds_dwarf(const char *path)
{
	g_autoptr(GBytes) image = file_read(path, NULL);
	g_autoptr(GBytes) section = image ? elf_image_section(image, ".debug_info") : NULL;

	return section;
}

static void list_debug_paths(struct binary *kernel)
{
	const struct release *release = kernel->set->release;
	const char *const candidates[] = {
		arena_printf(kernel->arena, "%s/vmlinux", release->build_folder),
		arena_printf(kernel->arena, "/usr/lib/debug/boot/vmlinux-%s", release->name),
		arena_printf(kernel->arena, "/usr/lib/debug/lib/modules/%s/vmlinux", release->name),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
		if (holds_dwarf(candidates[i]))
			LIST_APPEND(kernel->arena, kernel->debug_paths, candidates[i]);
}

struct binary *kernel_debug_image(struct binary_set *set)
{
	struct binary whole = { .set = set, .arena = set->arena };

	list_debug_paths(&whole);
	return whole.debug_paths.count ?
		       binary_set_add(set, BINARY_MODULE, "kernel", whole.debug_paths.items[0]) :
		       NULL;
}

bool kernel_locate(struct binary *kernel, GError **error)
{
	const struct release *release = kernel->set->release;

	list_debug_paths(kernel);
	if (release->image && !access(release->image, R_OK)) {
		const char *path = unpack_image(kernel, error);

		kernel->path = path ?: "";
		return path;
	}
	if (kernel->debug_paths.count)
		kernel->path = kernel->debug_paths.items[0];
	return *kernel->path || release->running ||
	       fail(error, "kernel %s has no image to read: install its linux-image package",
		    release->name);
}

static struct ctype_source *from_raw_file(struct arena *arena, const char *path)
{
	g_autoptr(GBytes) raw = path ? file_read(path, NULL) : NULL;

	return raw ? btf_types_create(arena, raw, NULL) : NULL;
}

static struct ctype_source *from_section(struct binary *binary, struct ctype_source *base,
					 const char *save_to)
{
	struct section section;

	if (!binary_open(binary, NULL) || !binary_section_named(binary, ".BTF", &section) ||
	    !section.bytes)
		return NULL;

	g_autoptr(GBytes) raw = g_bytes_new_static(section.bytes, section.size);

	if (save_to)
		cache_store(save_to, raw, CACHED_BTF, NULL);
	return btf_types_create(binary->arena, raw, base);
}

/* Most scripts need nothing else of the image, so its BTF is cached by itself. */
static struct ctype_source *read_kernel_btf(struct binary *kernel)
{
	const struct release *release = kernel->set->release;
	struct ctype_source *types =
		release->running ? from_raw_file(kernel->arena, "/sys/kernel/btf/vmlinux") : NULL;
	g_autofree char *cached =
		!types && release->image ? cached_path_for("btf", release->image, NULL) : NULL;

	return types										 ?:
		       from_raw_file(kernel->arena, cached && cache_has(cached) ? cached : NULL) ?:
		       from_section(kernel, NULL, cached);
}

struct ctype_source *kernel_btf(struct binary *binary, GError **error)
{
	if (!binary->btf_tried) {
		struct ctype_source *base = binary->kind == BINARY_MODULE ?
						    kernel_btf(binary->set->kernel, NULL) :
						    NULL;

		binary->btf_tried = true;
		binary->btf_types = base ? from_section(binary, base, NULL) :
				    binary->kind == BINARY_KERNEL ? read_kernel_btf(binary) :
								    NULL;
	}
	if (!binary->btf_types && binary_open(binary, error))
		fail(error,
		     "kernel %s has no BTF to describe its types: choose one built with CONFIG_DEBUG_INFO_BTF, with -r or --vm",
		     binary->set->release->name);
	return binary->btf_types;
}

static const char *module_name_of(struct arena *arena, const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return g_strdelimit(arena_strndup(arena, file, strcspn(file, ".")), "-,", '_');
}

static struct binary *add_module(struct binary_set *set, const char *name, const char *path)
{
	struct binary *module = binary_set_add(set, BINARY_MODULE, name, path);
	const char *suffix = g_strrstr(path, ".ko");

	if (!module->opened && suffix)
		LIST_APPEND(set->arena, module->debug_paths,
			    arena_printf(set->arena, "/usr/lib/debug%.*s.ko", (int)(suffix - path),
					 path));
	return module;
}

binary_list kernel_find_modules(struct binary_set *set, const char *pattern,
				struct suggestion *suggestion)
{
	const char *folder = set->release->modules_folder;
	binary_list modules = { 0 };

	if (strchr(pattern, '/')) {
		LIST_APPEND(set->arena, modules,
			    add_module(set, module_name_of(set->arena, pattern), pattern));
		return modules;
	}

	g_autofree char *list_path = g_build_filename(folder, "modules.dep", NULL);
	g_autofree char *list = file_read_trimmed(list_path);
	g_autofree char *wanted =
		g_strdelimit(g_strdup(pattern), strchr(pattern, '[') ? "" : "-", '_');

	for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
		const char *file = strsep(&line, ":"), *name = module_name_of(set->arena, file);

		if (!fnmatch(wanted, name, 0))
			LIST_APPEND(set->arena, modules,
				    add_module(set, name,
					       arena_printf(set->arena, "%s/%s", folder, file)));
		else if (suggestion)
			suggestion_offer(suggestion, name);
	}
	return modules;
}
