// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/elf_image.h"

#include "lib/base/cache.h"
#include "lib/base/files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf *open_image(GBytes *image)
{
	elf_version(EV_CURRENT);
	return elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
			return section;
	return NULL;
}

GBytes *elf_image_section(GBytes *image, const char *name)
{
	g_autoptr(Elf) elf = open_image(image);
	GElf_Shdr header;

	if (!find_section(elf, name, &header) ||
	    !bytes_region(image, header.sh_offset, header.sh_size))
		return NULL;
	return g_bytes_new_from_bytes(image, header.sh_offset, header.sh_size);
}

uint64_t elf_image_loaded_size(GBytes *image)
{
	g_autoptr(Elf) elf = open_image(image);
	GElf_Shdr header;
	uint64_t size = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC)
			size += header.sh_size;
	return size;
}

static GPtrArray *list_global_symbols(GBytes *image, bool defined)
{
	GPtrArray *names = g_ptr_array_new();
	g_autoptr(Elf) elf = open_image(image);
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".symtab", &header);
	Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL &&
		    (symbol.st_shndx != SHN_UNDEF) == defined && name && *name)
			g_ptr_array_add(names, name);
	}
	return names;
}

GPtrArray *elf_image_imports(GBytes *image)
{
	return list_global_symbols(image, false);
}

GPtrArray *elf_image_definitions(GBytes *image)
{
	return list_global_symbols(image, true);
}

char *build_id_as_text(const uint8_t *bytes, ssize_t size)
{
	GString *text = g_string_new(NULL);

	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", bytes[i]);
	return g_string_free(text, FALSE);
}

char *elf_build_id(Elf *elf)
{
	const void *bytes = NULL;
	const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	return build_id_as_text(bytes, size);
}

char *elf_image_build_id(GBytes *image)
{
	g_autoptr(Elf) elf = open_image(image);

	return elf_build_id(elf);
}

char *elf_image_identity(GBytes *image)
{
	g_autofree char *build_id = elf_image_build_id(image);

	if (*build_id)
		return g_steal_pointer(&build_id);

	struct digest *digest = digest_create();

	digest_add(digest, g_bytes_get_data(image, NULL), g_bytes_get_size(image));
	return digest_finish(digest);
}

static char *notes_build_id(GBytes *notes)
{
	const Elf64_Nhdr *note;

	for (size_t at = 0; (note = bytes_region(notes, at, sizeof(*note)));) {
		const size_t name_at = at + sizeof(*note),
			     body_at = name_at + ((size_t)note->n_namesz + 3) / 4 * 4;
		const uint8_t *body = bytes_region(notes, body_at, note->n_descsz);

		if (body && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof("GNU") &&
		    !memcmp(note + 1, "GNU", sizeof("GNU")))
			return build_id_as_text(body, note->n_descsz);
		at = body_at + ((size_t)note->n_descsz + 3) / 4 * 4;
	}
	return g_strdup("");
}

uint64_t elf_section_size(Elf *elf, const char *name)
{
	GElf_Shdr header;

	return find_section(elf, name, &header) ? header.sh_size : 0;
}

char *notes_file_build_id(const char *path)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	g_autoptr(GBytes) notes =
		descriptor < 0 ? NULL : descriptor_read_all(descriptor, path, NULL);

	return notes ? notes_build_id(notes) : NULL;
}
