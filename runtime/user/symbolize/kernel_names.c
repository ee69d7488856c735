// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/kernel_names.h"

#include "lib/base/failure.h"
#include "lib/elf/elf_image.h"
#include "lib/kernel/kernel.h"
#include "lib/distribution/distribution.h"
#include "lib/unwind/unwind_table.h"

#include <stdio.h>
#include <string.h>

#define KERNEL_NAME "kernel"

/* Gives NULL if the running kernel does not say. */
static char *running_build_id(const char *image)
{
	g_autofree char *notes =
		!strcmp(image, KERNEL_NAME) ?
			g_strdup("/sys/kernel/notes") :
			g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", image);

	return notes_file_build_id(notes);
}

/* A module's build id is read each time, since another build of it may have been
 * loaded meanwhile. */
const char *kernel_build_id(struct kernel_names *names, const char *image)
{
	const bool is_kernel = !strcmp(image, KERNEL_NAME);

	if (is_kernel && names->build_id)
		return names->build_id;

	g_autofree char *found = running_build_id(image);
	const char *kept = found ? arena_strdup(names->set->arena, found) : NULL;

	if (is_kernel)
		names->build_id = kept;
	return kept;
}

/* Gives the address of _text, or 0 where addresses are hidden. The symbol is near the start of
 * /proc/kallsyms, so little of that is read. */
static uint64_t start_of_code(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024];

	while (symbols && !address && fgets(line, sizeof(line), symbols))
		if (g_str_has_suffix(line, " T _text\n"))
			address = g_ascii_strtoull(line, NULL, 16) ?: UINT64_MAX;
	if (symbols)
		fclose(symbols);
	return address == UINT64_MAX ? 0 : address;
}

static bool is_running(struct binary *binary, const char *image)
{
	g_autofree char *running = running_build_id(image);

	return binary && binary_open(binary, NULL) &&
	       !g_strcmp0(running, binary_build_id(binary)) && binary_has_dwarf(binary);
}

static struct binary *open_image(struct kernel_names *names)
{
	struct binary *image = names->image_tried ? NULL : kernel_debug_image(names->set);
	struct section text;

	names->image_tried = true;
	if (image && is_running(image, KERNEL_NAME) &&
	    binary_section_named(image, ".text", &text)) {
		const uint64_t start = start_of_code();

		names->slide = start - text.address;
		names->image = start ? image : NULL;
	}
	return names->image;
}

/* A module's sections are placed one by one, so an address is found through its function's name,
 * which the module must have only once. */
static source_list module_source_at(struct kernel_names *names, const struct spile_frame_name *name)
{
	const binary_list modules = kernel_find_modules(names->set, name->image, NULL);
	uint64_t address = 0;
	uint32_t count = 0;

	if (modules.count != 1 || !is_running(modules.items[0], name->image))
		return (source_list){ 0 };

	const symbol_list symbols = binary_symbols(modules.items[0]);

	LIST_FOR_EACH(symbol, symbols) {
		if (!strcmp(symbol.name, name->function)) {
			address = symbol.address;
			count++;
		}
	}
	return count == 1 ? binary_source_at(modules.items[0], address + name->offset) :
			    (source_list){ 0 };
}

source_list kernel_source_at(struct kernel_names *names, uint64_t address,
			     const struct spile_frame_name *name)
{
	if (!name->function || !open_image(names))
		return (source_list){ 0 };
	return strcmp(name->image, KERNEL_NAME) != 0 ?
		       module_source_at(names, name) :
		       binary_source_at(names->image, address - names->slide);
}

GBytes *kernel_line_table(void)
{
	g_autoptr(release_owner) running = release_find(NULL, NULL);
	struct arena *arena = arena_create();
	struct kernel_names names = { .set = kernel_binary_set_create(arena, running) };
	GBytes *table = open_image(&names) ?
				unwind_table_build(names.image, KERNEL_NAME, SPILE_NEEDS_LINES,
						   start_of_code(), NULL) :
				NULL;
	g_autofree char *package = distribution_package(PACKAGE_KERNEL_DEBUG, running->name);

	if (!table)
		notice("warning: the kernel's lines are not known: install %s", package);
	binary_set_destroy(names.set);
	arena_destroy(arena);
	return table;
}
