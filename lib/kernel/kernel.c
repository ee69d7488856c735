// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/kernel.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/ctypes/btf_types.h"
#include "lib/elf/elf_image.h"
#include "lib/distribution/distribution.h"
#include "lib/kernel/kallsyms.h"
#include "lib/kernel/unpack.h"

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
	auto_close int claim = path && !cache_has(path) ? cache_claim(path, NULL) : -1;

	if (path && !cache_has(path)) {
		g_autoptr(GBytes) unpacked = unpack_kernel_image(kernel->arch, image, error);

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

static void offer_debug_path(struct binary *binary, const char *path)
{
	if (holds_dwarf(path))
		LIST_APPEND(binary->arena, binary->debug_paths, path);
}

/* A debug file's path is that of the file that it describes, under /usr/lib/debug. Some
 * distributions add an ending, and some have moved /lib into /usr. */
static void offer_debug_mirrors(struct binary *binary, const char *path)
{
	g_autoptr(GPtrArray) roots = release_debug_roots(binary->set->release);

	for (guint i = 0; i < roots->len; i++)
		for (uint32_t form = 0; form < 4; form++)
			offer_debug_path(binary,
					 arena_printf(binary->arena, "%s/usr/lib/debug%s%s%s",
						      (const char *)roots->pdata[i],
						      form & 2 ? "/usr" : "", path,
						      form & 1 ? ".debug" : ""));
}

static void list_debug_paths(struct binary *kernel)
{
	const struct release *release = kernel->set->release;

	offer_debug_path(kernel, arena_printf(kernel->arena, "%s/vmlinux", release->build_folder));
	offer_debug_mirrors(kernel, arena_printf(kernel->arena, "/boot/vmlinux-%s", release->name));
	offer_debug_mirrors(kernel,
			    arena_printf(kernel->arena, "/lib/modules/%s/vmlinux", release->name));
}

static void list_module_debug_paths(struct binary *module)
{
	const struct release *release = module->set->release;
	const char *suffix = g_strrstr(module->path, ".ko");
	const size_t skipped = g_str_has_prefix(module->path, release->modules_folder) ?
				       strlen(release->modules_folder) :
				       0;

	if (suffix)
		offer_debug_mirrors(module, arena_printf(module->arena, "%s%s%.*s.ko",
							 skipped ? "/lib/modules/" : "",
							 skipped ? release->name : "",
							 (int)(suffix - module->path - skipped),
							 module->path + skipped));
}

struct binary *kernel_debug_image(struct binary_set *set)
{
	struct binary whole = { .set = set, .arena = set->arena };

	list_debug_paths(&whole);
	return whole.debug_paths.count ?
		       binary_set_add(set, BINARY_MODULE, "kernel", whole.debug_paths.items[0]) :
		       NULL;
}

/*
 * The path stays empty for a running kernel that has no file, whose symbols and BTF come from /proc
 * and /sys.
 */
static bool locate(struct binary *kernel, GError **error)
{
	const struct release *release = kernel->set->release;
	g_autoptr(GError) cause = NULL;

	list_debug_paths(kernel);
	if (release->image && !access(release->image, R_OK))
		kernel->path = unpack_image(kernel, &cause) ?: "";
	if (!*kernel->path && kernel->debug_paths.count)
		kernel->path = kernel->debug_paths.items[0];
	if (*kernel->path || release->running)
		return true;

	g_autofree char *package = distribution_package(
		release->image ? PACKAGE_KERNEL_DEBUG : PACKAGE_KERNEL_IMAGE, release->name);

	if (!release->image)
		return fail(error, "kernel %s has no image to read: install %s", release->name,
			    package);
	return cause ? fail(error, "%s; install %s, to be read in its place", cause->message,
			    package) :
		       fail(error, "this user may not read %s: be root, or install %s",
			    release->image, package);
}

/*
 * Older kernels link per-CPU variables from address 0. From kernel commit 9d7de2aa8b41 on, they are
 * among the other data.
 */
bool kernel_address_is_per_cpu(struct binary *kernel, uint64_t address)
{
	const struct symbol *start = binary_find_symbol(kernel, "__per_cpu_start");
	const struct symbol *end = binary_find_symbol(kernel, "__per_cpu_end");

	return (int64_t)address >= 0 ||
	       (start && end && address >= start->address && address < end->address);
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

/*
 * From kernel commit 46fb0b62ea29 on, the BTF of a module that was built apart from its kernel has
 * a distilled base, in .BTF.base.
 */
static struct ctype_source *read_module_btf(struct binary *module, struct ctype_source *kernel)
{
	struct section base, own;

	if (!binary_open(module, NULL) || !binary_section_named(module, ".BTF.base", &base))
		return from_section(module, kernel, NULL);
	if (!base.bytes || !binary_section_named(module, ".BTF", &own) || !own.bytes)
		return NULL;

	g_autoptr(GBytes) raw = g_bytes_new_static(own.bytes, own.size);
	g_autoptr(GBytes) raw_base = g_bytes_new_static(base.bytes, base.size);

	return btf_types_create_distilled(module->arena, raw, raw_base, kernel);
}

struct ctype_source *kernel_btf(struct binary *binary, GError **error)
{
	if (!binary->btf_tried) {
		struct ctype_source *base = binary->kind == BINARY_MODULE ?
						    kernel_btf(binary->set->kernel, NULL) :
						    NULL;

		binary->btf_tried = true;
		binary->btf_types = base			  ? read_module_btf(binary, base) :
				    binary->kind == BINARY_KERNEL ? read_kernel_btf(binary) :
								    NULL;
		/* A module's BTF builds on the kernel's, and so is destroyed before it. */
		if (binary->btf_types)
			binary_set_on_destroy(binary->set, ctype_source_destroy, binary->btf_types);
	}
	if (binary->btf_types || !binary_open(binary, error))
		return binary->btf_types;

	const char *release = binary->set->release->name;
	g_autofree char *package = distribution_package(PACKAGE_KERNEL_DEBUG, release);

	fail(error, "kernel %s has no BTF to describe its %stypes: install %s", release,
	     binary->kind == BINARY_MODULE ? "modules' " : "", package);
	return NULL;
}

static const char *module_name_of(struct arena *arena, const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return g_strdelimit(arena_strndup(arena, file, strcspn(file, ".")), "-,", '_');
}

binary_list kernel_find_modules(struct binary_set *set, const char *pattern,
				struct suggestion *suggestion)
{
	const char *folder = set->release->modules_folder;
	binary_list modules = { 0 };

	if (strchr(pattern, '/')) {
		LIST_APPEND(set->arena, modules,
			    binary_set_add(set, BINARY_MODULE, module_name_of(set->arena, pattern),
					   pattern));
		return modules;
	}

	g_autofree char *list_path = g_build_filename(folder, "modules.dep", NULL);
	g_autofree char *list = file_read_trimmed(list_path);
	g_autofree char *wanted =
		g_strdelimit(g_strdup(pattern), strchr(pattern, '[') ? "" : "-", '_');

	for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
		const char *file = strsep(&line, ":"), *name = module_name_of(set->arena, file);

		if (!fnmatch(wanted, name, 0))
			LIST_APPEND(
				set->arena, modules,
				binary_set_add(set, BINARY_MODULE, name,
					       arena_printf(set->arena, "%s/%s", folder, file)));
		else if (suggestion)
			suggestion_offer(suggestion, name);
	}
	return modules;
}

static bool find_range(struct binary *kernel, const char *start, const char *end, uint64_t range[2])
{
	const struct symbol *first = binary_find_symbol(kernel, start),
			    *last = binary_find_symbol(kernel, end);

	range[0] = first ? first->address : 0;
	range[1] = last ? last->address : 0;
	return first && last;
}

/* kallsyms types a symbol by its section's flags, and some kernels' data is flagged as code. */
static void tell_data_from_code(struct binary *kernel)
{
	uint64_t text[2], init_text[2];

	if (!find_range(kernel, "_stext", "_etext", text) ||
	    !find_range(kernel, "_sinittext", "_einittext", init_text))
		return;
	for (struct symbol *symbol = kernel->symbols.items;
	     symbol < kernel->symbols.items + kernel->symbols.count; symbol++)
		symbol->is_code &=
			(symbol->address >= text[0] && symbol->address <= text[1]) ||
			(symbol->address >= init_text[0] && symbol->address <= init_text[1]);
}

/*
 * The symbols come from the image's kallsyms, or else the debug file, or else the running kernel.
 */
static void read_kernel_symbols(struct binary *kernel)
{
	struct section text, rodata;
	const uint64_t text_address =
		binary_section_named(kernel, ".text", &text) ? text.address : 0;

	if (binary_section_named(kernel, ".rodata", &rodata) && rodata.bytes)
		kernel->symbols =
			kallsyms_decode(kernel->arena, kernel->arch, &rodata, text_address);
	if (!kernel->symbols.count)
		kernel->symbols = binary_read_symbol_table(kernel);
	if (!kernel->symbols.count && kernel->set->release->running)
		kernel->symbols = kallsyms_read_running(kernel->arena, kernel->arch, text_address);
	tell_data_from_code(kernel);
}

static const char *explain_missing_dwarf(const struct binary *binary)
{
	const char *release = binary->set->release->name;
	g_autofree char *package = distribution_package(PACKAGE_KERNEL_DEBUG, release);

	return arena_printf(binary->arena, "kernel %s has no debuginfo: install %s", release,
			    package);
}

struct binary_set *kernel_binary_set_create(struct arena *arena, struct release *release)
{
	static const struct kernel_hooks hooks = { locate, list_module_debug_paths,
						   read_kernel_symbols, explain_missing_dwarf,
						   kernel_btf };
	struct binary_set *set = binary_set_create(arena);

	set->release = release;
	set->arch = release ? release->arch : NULL;
	set->kernel_hooks = &hooks;
	set->kernel = binary_set_add(set, BINARY_KERNEL, "kernel", "");
	return set;
}
