// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/binary.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/distribution/distribution.h"
#include "lib/elf/debug_search.h"
#include "lib/elf/elf_image.h"
#include "lib/elf/section_set.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct binary_set *binary_set_create(struct arena *arena)
{
	struct binary_set *set = ARENA_NEW(arena, struct binary_set);

	set->arena = arena;
	elf_version(EV_CURRENT);
	return set;
}

void binary_set_destroy(struct binary_set *set)
{
	for (uint32_t i = set->cleanups.count; i--;)
		set->cleanups.items[i].function(set->cleanups.items[i].data);
	LIST_FOR_EACH(binary, set->all) {
		g_clear_pointer(&binary->session, dwfl_end);
		g_clear_error(&binary->failure);
	}
}

void binary_set_on_destroy(struct binary_set *set, GDestroyNotify function, void *data)
{
	LIST_APPEND(set->arena, set->cleanups, ((struct binary_cleanup){ function, data }));
}

static struct binary *add_new(struct binary_set *set, enum binary_kind kind, const char *name,
			      const char *path)
{
	struct binary *binary = ARENA_NEW(set->arena, struct binary);

	*binary = (struct binary){ kind,
				   arena_strdup(set->arena, name),
				   arena_strdup(set->arena, path),
				   set,
				   .arena = set->arena,
				   .arch = set->arch,
				   .descriptor = -1 };
	LIST_APPEND(set->arena, set->all, binary);
	return binary;
}

struct binary *binary_set_add(struct binary_set *set, enum binary_kind kind, const char *name,
			      const char *path)
{
	LIST_FOR_EACH(known, set->all)
		if (known->kind == kind && !strcmp(known->path, path))
			return known;
	return add_new(set, kind, name, path);
}

struct binary *binary_set_add_open(struct binary_set *set, const char *path, int descriptor,
				   const struct debug_file_access *access)
{
	struct binary *binary = add_new(set, BINARY_USER, path, path);

	binary->descriptor = descriptor;
	binary->debug_file_access = access;
	return binary;
}

/* Tries the binary's debug_paths. Returns a descriptor, or -1. */
static int find_listed(struct binary *binary, char **found)
{
	if (binary->kind == BINARY_MODULE && !binary->debug_paths_listed) {
		binary->debug_paths_listed = true;
		binary->set->kernel_hooks->list_debug_paths(binary);
	}
	LIST_FOR_EACH(path, binary->debug_paths) {
		g_autoptr(GBytes) image = file_read(path, NULL);
		g_autofree char *build_id = image ? elf_image_build_id(image) : NULL;

		if (!g_strcmp0(build_id, binary_build_id(binary))) {
			*found = strdup(path);
			return open(path, O_RDONLY | O_CLOEXEC);
		}
		if (image)
			debug_file_reject_build(binary, path, build_id, binary_build_id(binary));
	}
	return -1;
}

/*
 * libdwfl's find_debuginfo callback. It checks build ids, since the debuginfo of another build
 * would put probes in the middle of instructions.
 */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word link_checksum, char **found)
{
	struct binary *binary = *data;

	if (!binary)
		return dwfl_standard_find_debuginfo(module, data, name, base, file, link,
						    link_checksum, found);

	const bool is_trusted = !binary->debug_file_access,
		   is_for_alt_file = debug_search_is_for_alt_file(binary);
	int descriptor = is_trusted && !is_for_alt_file ? find_listed(binary, found) : -1;

	if (is_for_alt_file)
		binary->rejected_debug_file = NULL;
	if (descriptor < 0 && is_trusted)
		descriptor = dwfl_standard_find_debuginfo(module, data, name, base, file, link,
							  link_checksum, found);
	if (descriptor < 0 && !*found)
		descriptor = debug_search(binary, file, link, link_checksum, found);
	if (descriptor >= 0 || *found) {
		binary->rejected_debug_file = NULL;
		binary->has_alt_file |= is_for_alt_file;
	}
	return descriptor;
}

static bool choose_arch(struct binary *binary, const GElf_Ehdr *header, GError **error)
{
	const struct arch *own = arch_of_elf_machine(header->e_machine),
			  *wanted = binary->set->arch;

	if (!own || (wanted && own != wanted) || header->e_ident[EI_CLASS] != ELFCLASS64)
		return fail(error, "%s is not built for %s", binary->path,
			    (wanted ?: arch_host())->title);
	binary->arch = own;
	return true;
}

static bool check_whole(struct binary *binary, Elf *elf, GError **error)
{
	GElf_Ehdr header;
	GElf_Shdr section;
	size_t size = 0;

	if (!elf || !gelf_getehdr(elf, &header) || !elf_rawfile(elf, &size))
		return fail(error, "%s is not an ELF file, or is damaged", binary->path);
	if (!choose_arch(binary, &header, error))
		return false;
	if (header.e_shoff > size || (size - header.e_shoff) / sizeof(Elf64_Shdr) < header.e_shnum)
		return fail(error,
			    "%s is truncated or damaged: its table of sections lies past its end",
			    binary->path);
	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));)
		if (!gelf_getshdr(at, &section) ||
		    (section.sh_type != SHT_NOBITS &&
		     (section.sh_offset > size || section.sh_size > size - section.sh_offset)))
			return fail(error,
				    "%s is truncated or damaged: a section lies past its end",
				    binary->path);
	return true;
}

/* Checks the file before libdwfl sees it, whose own error would not say what is wrong. */
static bool check_file(struct binary *binary, int descriptor, bool *is_relocatable, GError **error)
{
	struct stat status;
	GElf_Ehdr header;

	if (descriptor < 0 || fstat(descriptor, &status))
		return fail_errno(error, "cannot read %s", binary->path);
	if (!S_ISREG(status.st_mode))
		return fail(error, "%s is not a regular file", binary->path);

	/* Only the kernel's files come compressed. A user's could unpack to any size. */
	Elf *elf = binary->kind == BINARY_USER ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) :
						 dwelf_elf_begin(descriptor);
	const bool whole = check_whole(binary, elf, error);

	*is_relocatable = whole && gelf_getehdr(elf, &header) && header.e_type == ET_REL;
	elf_end(elf);
	return whole;
}

static bool open_elf(struct binary *binary, GError **error)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debuginfo,
						  .section_address = dwfl_offline_section_address };
	auto_close int descriptor = binary->descriptor >= 0 ?
					    fcntl(binary->descriptor, F_DUPFD_CLOEXEC, 0) :
					    open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_relocatable;
	GElf_Addr bias;
	void **data;

	if (!check_file(binary, descriptor, &is_relocatable, error))
		return false;
	binary->session = dwfl_begin(&callbacks);
	binary->module = is_relocatable ? dwfl_report_offline(binary->session, binary->name,
							      binary->path, descriptor) :
					  dwfl_report_elf(binary->session, binary->name,
							  binary->path, descriptor, 0, true);
	dwfl_report_end(binary->session, NULL, NULL);
	if (binary->module) {
		/* libdwfl now owns the descriptor. */
		descriptor_disown(&descriptor);
		dwfl_module_info(binary->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
		*data = binary;
		binary->elf = dwfl_module_getelf(binary->module, &bias);
	}
	return binary->elf || fail(error, "%s is damaged: %s", binary->path, dwfl_errmsg(-1));
}

bool binary_open(struct binary *binary, GError **error)
{
	if (!binary->opened) {
		binary->opened = true;
		if ((binary->kind != BINARY_KERNEL ||
		     binary->set->kernel_hooks->locate(binary, &binary->failure)) &&
		    *binary->path)
			open_elf(binary, &binary->failure);
	}
	if (binary->failure)
		g_propagate_error(error, g_error_copy(binary->failure));
	return !binary->failure;
}

const char *binary_build_id(struct binary *binary)
{
	if (!binary->build_id) {
		g_autofree char *build_id = elf_build_id(binary->elf);

		binary->build_id = arena_strdup(binary->arena, build_id);
	}
	return binary->build_id;
}

static const char *explain_missing_dwarf(const struct binary *binary)
{
	if (binary->kind != BINARY_USER)
		return binary->set->kernel_hooks->explain_missing_dwarf(binary);

	g_autofree char *package = distribution_package(PACKAGE_PROGRAM_DEBUG, NULL);

	return arena_printf(binary->arena, "%s has no debuginfo: build it with -g, or install %s",
			    binary->path, package);
}

static void close_empty_dwarf(void *dwarf)
{
	section_set_close(dwarf);
}

/*
 * Where no alt file was found, libdw would itself open whatever the link names, and use it whatever
 * its build id. So it is given an empty one.
 */
static void check_alt_file(struct binary *binary)
{
	const char *link;
	const void *build_id;

	if (binary->has_alt_file ||
	    dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &link, &build_id) <= 0)
		return;

	Dwarf *empty = section_set_open(&(struct section_set){ 0 }, binary->elf);

	dwarf_setalt(binary->dwarf, empty);
	binary_set_on_destroy(binary->set, close_empty_dwarf, empty);
	binary->alt_problem =
		binary->rejected_debug_file ?:
			arena_printf(binary->arena, "%s, which dwz made, is missing", link);
}

bool binary_has_dwarf(struct binary *binary)
{
	if (binary->dwarf_tried)
		return binary->dwarf;
	binary->dwarf_tried = true;
	binary->dwarf =
		binary->module ? dwfl_module_getdwarf(binary->module, &binary->dwarf_bias) : NULL;
	if (binary->dwarf)
		check_alt_file(binary);
	else if (!binary->dwarf_problem)
		binary->dwarf_problem =
			binary->rejected_debug_file ?: explain_missing_dwarf(binary);
	return binary->dwarf;
}

struct ctype_source *binary_btf(struct binary *binary)
{
	return binary->kind == BINARY_USER ? NULL : binary->set->kernel_hooks->btf(binary, NULL);
}
