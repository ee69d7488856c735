// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/debug_search.h"

#include "lib/base/files.h"
#include "lib/elf/elf_image.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct search {
	struct binary *binary;
	const struct debug_file_access *access;
	const char *own_path;
	const char *build_id; /* the wanted one; if it is "", the checksum decides */
	uint32_t checksum; /* the CRC from .gnu_debuglink, or 0 to take any file */
	int descriptor; /* of what was found, or -1 */
};

char *debug_path_of_build(const char *build_id)
{
	return g_strdup_printf(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id,
			       build_id + strnlen(build_id, 2));
}

/* Opening a device can have effects of its own, so the kind of file is checked first. */
static int open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	errno = ENXIO;
	return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) :
					 -1;
}

static char *real_path_of(int descriptor)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor);

	return g_file_read_link(link, NULL);
}

static const struct debug_file_access *access_of(const struct binary *binary)
{
	/* libdwfl has asked debuginfod already. */
	static const struct debug_file_access direct = { open_regular, real_path_of,
							 .fetch = NULL };

	return binary->debug_file_access ?: &direct;
}

int debug_file_open(const struct binary *binary, const char *path)
{
	return access_of(binary)->open_regular(path);
}

void debug_file_reject_build(struct binary *binary, const char *path, const char *build_id,
			     const char *wanted)
{
	if (!binary->rejected_debug_file)
		binary->rejected_debug_file = arena_printf(
			binary->arena, "%s is of another build: its build id is %s, not %s", path,
			build_id && *build_id ? build_id : "missing", wanted);
}

static bool is_wanted(const struct search *search, Elf *elf, const char *path)
{
	struct binary *binary = search->binary;
	const char **rejected = &binary->rejected_debug_file;
	size_t size = 0;

	if (elf_kind(elf) != ELF_K_ELF) {
		*rejected = *rejected ?: arena_printf(binary->arena, "%s is not an ELF file", path);
		return false;
	}
	if (*search->build_id) {
		g_autofree char *build_id = elf_build_id(elf);
		const bool matches = !strcmp(build_id, search->build_id);

		if (!matches)
			debug_file_reject_build(binary, path, build_id, search->build_id);
		return matches;
	}
	if (!search->checksum)
		return true;

	const char *bytes = elf_rawfile(elf, &size);
	const uint32_t checksum = bytes ? (uint32_t)crc32_z(0, (const Bytef *)bytes, size) : 0;

	if (checksum != search->checksum && !*rejected)
		*rejected = arena_printf(binary->arena,
					 "%s is of another build: its checksum is %08x, not %08x",
					 path, checksum, search->checksum);
	return checksum == search->checksum;
}

static void consider(struct search *search, int descriptor, const char *path)
{
	if (descriptor < 0)
		return;

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	if (is_wanted(search, elf, path))
		search->descriptor = descriptor;
	else
		descriptor_close(&descriptor);
	elf_end(elf);
}

/* Frees the path. The binary itself is passed over, since .gnu_debuglink can have its own name. */
static void try_path(struct search *search, char *path)
{
	if (search->descriptor < 0 && strcmp(path, search->own_path) != 0)
		consider(search, search->access->open_regular(path), path);
	g_free(path);
}

static void try_build_id(struct search *search)
{
	if (*search->build_id)
		try_path(search, debug_path_of_build(search->build_id));
}

static void try_fetching(struct search *search, const char *path)
{
	if (search->descriptor < 0 && *search->build_id && search->access->fetch)
		consider(search, search->access->fetch(search->build_id, path),
			 "debuginfod's file");
}

static void try_name(struct search *search, const char *name)
{
	g_autofree char *folder = g_path_get_dirname(search->own_path);

	if (folder[0] != '/')
		return;
	try_path(search, g_build_filename(folder, name, NULL));
	try_path(search, g_build_filename(folder, ".debug", name, NULL));
	for (const char *rest = folder; rest; rest = strchr(rest + 1, '/'))
		try_path(search, g_build_filename(DEBUG_FOLDER, rest, name, NULL));
	try_path(search, g_build_filename(DEBUG_FOLDER, name, NULL));
}

static void find_debug_file(struct search *search, const char *link)
{
	g_autofree char *own_name = g_path_get_basename(search->own_path);
	g_autofree char *name = link ? g_strdup(link) : g_strconcat(own_name, ".debug", NULL);

	try_build_id(search);
	try_name(search, name);
	try_fetching(search, NULL);
}

static void find_alt_file(struct search *search, struct binary *binary, const char *debug_file)
{
	Dwarf_Addr bias;
	const char *link = NULL;
	const void *bytes = NULL;
	const ssize_t size = dwelf_dwarf_gnu_debugaltlink(
		dwfl_module_getdwarf(binary->module, &bias), &link, &bytes);

	if (size <= 0)
		return;

	g_autofree char *build_id = build_id_as_text(bytes, size);
	g_autofree char *folder = g_path_get_dirname(debug_file ?: search->own_path);
	g_autofree char *name = g_path_get_basename(link);

	search->build_id = arena_strdup(binary->arena, build_id);
	try_build_id(search);
	try_path(search, g_build_filename(link[0] == '/' ? "/" : folder, link, NULL));
	try_path(search, g_build_filename(folder, name, NULL));
	try_path(search, g_build_filename(folder, ".dwz", name, NULL));
	try_fetching(search, link);
}

/*
 * libdwfl asks for the debug file when it wants symbols, and again when it wants DWARF. Once it has
 * DWARF, the call is for the supplementary file that dwz shares among a package's debug files.
 */
bool debug_search_is_for_alt_file(const struct binary *binary)
{
	Dwarf_Addr dwarf_bias;

	dwfl_module_info(binary->module, NULL, NULL, NULL, &dwarf_bias, NULL, NULL, NULL);
	return dwarf_bias != (Dwarf_Addr)-1;
}

int debug_search(struct binary *binary, const char *file, const char *link, uint32_t link_checksum,
		 char **found)
{
	struct search search = { binary,
				 access_of(binary),
				 binary->path,
				 binary_build_id(binary),
				 link ? link_checksum : 0,
				 -1 };
	const int earlier_failure = errno;

	if (debug_search_is_for_alt_file(binary)) {
		find_alt_file(&search, binary, file);
	} else if (!binary->debug_file_is_missing) {
		find_debug_file(&search, link);
		binary->debug_file_is_missing = search.descriptor < 0;
	}

	g_autofree char *path =
		search.descriptor >= 0 ? search.access->real_path_of(search.descriptor) : NULL;

	*found = path ? strdup(path) : NULL;
	errno = earlier_failure;
	return search.descriptor;
}

/* The binary's .gnu_debuglink cannot be read, so both of the usual names are tried. */
int debug_search_by_build_id(struct binary *binary, const char *build_id)
{
	struct search search = { binary, access_of(binary), binary->path, build_id, 0, -1 };
	g_autofree char *own_name = g_path_get_basename(binary->path);

	try_name(&search, own_name);
	find_debug_file(&search, NULL);
	return search.descriptor;
}
