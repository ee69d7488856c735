#include "lib/debuginfo/kernel_types.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/debuginfo/btf_types.h"
#include "lib/debuginfo/elf_image.h"
#include "lib/release/unpack.h"

enum {
	CACHED_KERNELS = 8
};

static struct ctype_source *from_raw_file(struct arena *arena, const char *path)
{
	g_autoptr(GBytes) raw = file_read(path, NULL);

	return raw ? btf_types_create(arena, raw) : NULL;
}

static struct ctype_source *from_build_tree(struct arena *arena, const struct release *release)
{
	g_autofree char *path = g_build_filename(release->build_folder, "vmlinux", NULL);
	g_autoptr(GBytes) vmlinux = file_read(path, NULL);
	g_autoptr(GBytes) raw = vmlinux ? elf_image_section(vmlinux, ".BTF") : NULL;

	return raw ? btf_types_create(arena, raw) : NULL;
}

/* Unpacking an image takes most of a second, so its BTF is cached. */
static struct ctype_source *from_image(struct arena *arena, const char *image, GError **error)
{
	struct digest *digest = digest_create();

	digest_add_file(digest, image);

	g_autofree char *key = digest_finish(digest);
	g_autofree char *path = cache_path("btf", key, error);

	if (!path)
		return NULL;

	struct ctype_source *types = cache_touch(path) ? from_raw_file(arena, path) : NULL;

	if (types)
		return types;

	g_autoptr(GBytes) vmlinux = unpack_kernel_image(image, error);
	g_autoptr(GBytes) raw = vmlinux ? elf_image_section(vmlinux, ".BTF") : NULL;

	if (!raw || !file_replace_bytes(path, raw, error))
		return NULL;
	cache_trim(path, CACHED_KERNELS);
	return btf_types_create(arena, raw);
}

struct ctype_source *kernel_types_open(struct arena *arena, const struct release *release,
				       GError **error)
{
	struct ctype_source *types = NULL;
	GError *cause = NULL;

	if (release->running)
		types = from_raw_file(arena, "/sys/kernel/btf/vmlinux");
	if (!types)
		types = from_build_tree(arena, release);
	if (!types && release->image)
		types = from_image(arena, release->image, &cause);
	if (cause)
		g_propagate_error(error, cause);
	else if (!types)
		fail(error, "kernel %s has no BTF to describe its types: %s", release->name,
		     release->image || release->running ?
			     "choose one built with CONFIG_DEBUG_INFO_BTF, with -r or --vm" :
			     "install its linux-image package");
	return types;
}
