// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/providers/addresses.h"

#include "lib/base/failure.h"
#include "lib/kernel/release.h"

#include <string.h>

/* Chooses a section's anchor. The runtime finds an anchor by name, so the name must be unique. */
static const struct symbol *choose_symbol(struct binary *module, const struct section *section)
{
	const symbol_list symbols = binary_symbols(module);

	for (const struct symbol *symbol = symbols.items; symbol < symbols.items + symbols.count;
	     symbol++) {
		uint32_t same_name_count = 0;

		if (symbol->address - section->address >= section->size)
			continue;
		LIST_FOR_EACH(other, symbols)
			same_name_count += !strcmp(other.name, symbol->name);
		if (same_name_count == 1)
			return symbol;
	}
	return NULL;
}

static bool relate_to_module(struct address_book *book, struct binary *module, uint64_t address,
			     struct spile_address *relative, GError **error)
{
	struct section section;
	uint32_t number = 0;

	if (!binary_section_at(module, address, &section))
		return fail(error, "the address is in no section of the module %s", module->name);
	while (number < book->anchors.count &&
	       (book->anchors.items[number].module != module ||
		book->anchors.items[number].section != section.number))
		number++;
	if (number == book->anchors.count) {
		const struct symbol *symbol = choose_symbol(module, &section);

		if (!symbol)
			return fail(error,
				    "the section %s of the module %s has no symbol to find it by",
				    section.name, module->name);
		LIST_APPEND(module->arena, book->anchors,
			    ((struct anchor){ module, section.number, symbol }));
	}
	*relative = (struct spile_address){
		(int32_t)number, (int64_t)(address - book->anchors.items[number].symbol->address)
	};
	return true;
}

bool address_book_relate(struct address_book *book, struct binary *binary, uint64_t address,
			 struct spile_address *relative, GError **error)
{
	if (binary->kind == BINARY_MODULE)
		return relate_to_module(book, binary, address, relative, error);
	if (!book->kernel_anchor)
		book->kernel_anchor = binary_find_symbol(binary, G_STRINGIFY(SPILE_KERNEL_ANCHOR));
	if (!book->kernel_anchor)
		return fail(
			error,
			"cannot read the symbols of kernel %s: be root, or install its debug package",
			binary->set->release->name);
	/*
	 * Before Linux 6.15, a per-CPU variable's symbol is only an offset, and needs no anchor.
	 * `kernel_anchor` is set all the same, since that ties the module to this build of the
	 * kernel.
	 */
	if ((int64_t)address >= 0) {
		*relative = (struct spile_address){ SPILE_ABSOLUTE, (int64_t)address };
		return true;
	}
	*relative = (struct spile_address){ SPILE_IN_KERNEL,
					    (int64_t)(address - book->kernel_anchor->address) };
	return true;
}

uint32_t address_book_add_file(struct address_book *book, struct binary *file)
{
	for (uint32_t i = 0; i < book->files.count; i++)
		if (book->files.items[i] == file)
			return i;
	LIST_APPEND(file->arena, book->files, file);
	return book->files.count - 1;
}
