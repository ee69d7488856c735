// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * glibc's structures change between releases, so it describes them for debuggers in symbols whose
 * names start with _thread_db_. Those are in libc from 2.34 on, and in libpthread before.
 */
#include "lib/elf/loader_layout.h"

#include "lib/base/failure.h"

#include <string.h>

/* What a _thread_db_ symbol holds. */
struct field {
	uint32_t bits, count, offset;
};

/* The fields that have never moved, which runtime/kernel/memory/tls.c takes for granted. */
static const struct {
	const char *name;
	uint32_t bits, offset;
} fixed_fields[] = {
	{ "dtv_dtv", 128, 0 },
	{ "dtv_t_pointer_val", 64, 0 },
	{ "dtv_t_counter", 64, 0 },
	{ "dtv_slotinfo_list_len", 64, 0 },
	{ "dtv_slotinfo_list_next", 64, 8 },
	{ "dtv_slotinfo_list_slotinfo", 128, 16 },
	{ "dtv_slotinfo_gen", 64, 0 },
	{ "dtv_slotinfo_map", 64, 8 },
};

static bool read_field(struct binary *library, const char *name, struct field *field)
{
	const struct symbol *symbol =
		binary_find_symbol(library, arena_printf(library->arena, "_thread_db_%s", name));
	struct section section;

	if (!symbol || !binary_section_at(library, symbol->address, &section) || !section.bytes ||
	    section.size - (symbol->address - section.address) < sizeof(*field))
		return false;
	memcpy(field, section.bytes + (symbol->address - section.address), sizeof(*field));
	return true;
}

static bool read_glibc(struct binary *loader, const char *library_name,
		       struct loader_layout *layout)
{
	g_autofree char *folder = g_path_get_dirname(loader->path);
	g_autofree char *path = g_build_filename(folder, library_name, NULL);
	struct binary *library = binary_set_add(loader->set, BINARY_USER, path, path);
	const struct symbol *debug = binary_find_symbol(loader, "_r_debug"),
			    *globals = binary_find_symbol(loader, "_rtld_global");
	struct field field, list, modid, offset;

	if (!debug || !globals || !binary_open(library, NULL) ||
	    !read_field(library, "rtld_global__dl_tls_dtv_slotinfo_list", &list) ||
	    !read_field(library, "link_map_l_tls_modid", &modid) ||
	    !read_field(library, "link_map_l_tls_offset", &offset))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(fixed_fields); i++)
		if (!read_field(library, fixed_fields[i].name, &field) ||
		    field.bits != fixed_fields[i].bits || field.offset != fixed_fields[i].offset)
			return false;
	*layout = (struct loader_layout){ .debug = debug->address,
					  .slotinfo_list = globals->address + list.offset,
					  .modid_offset = modid.offset,
					  .static_offset = offset.offset };
	return true;
}

bool loader_layout_read(struct binary *loader, struct loader_layout *layout, GError **error)
{
	if (!binary_open(loader, error))
		return false;

	const struct symbol *debug = binary_find_symbol(loader, "_dl_debug_addr");

	/* __dls3 is the last stage of musl's loader. */
	if (debug && binary_find_symbol(loader, "__dls3")) {
		*layout = (struct loader_layout){ .is_musl = true, .debug = debug->address };
		return true;
	}
	return read_glibc(loader, "libc.so.6", layout) ||
	       read_glibc(loader, "libpthread.so.0", layout) ||
	       fail(error,
		    "%s is not musl's loader, nor that of a glibc that describes itself to debuggers",
		    loader->path);
}
