// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/functions.h"

#include "lib/elf/plt.h"

#include <stdlib.h>

static int compare_addresses(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/*
 * Assembly often gives a function no size. It then runs to the next symbol or to its section's end.
 */
static uint64_t guess_size(struct binary *binary, const struct symbol *symbol,
			   const struct symbol *next)
{
	struct section section;

	if (!binary_section_at(binary, symbol->address, &section) || !section.is_code)
		return 0;
	return MIN(section.address + section.size, next ? next->address : UINT64_MAX) -
	       symbol->address;
}

symbol_list binary_functions(struct binary *binary)
{
	if (binary->functions_read)
		return binary->functions;

	const symbol_list symbols = binary_symbols(binary);
	const plt_stub_list stubs = plt_stubs_of(binary);
	uint64_t covered = 0, offset;

	binary->functions_read = true;
	for (uint32_t i = 0, next = 0; i < symbols.count; i = next) {
		struct symbol symbol = symbols.items[i];

		for (; next < symbols.count && symbols.items[next].address == symbol.address;
		     next++)
			symbol = symbol.size || !symbols.items[next].size ? symbol :
									    symbols.items[next];
		if (symbol.address < covered || !binary_offset_of(binary, symbol.address, &offset))
			continue;
		symbol.size =
			symbol.size ?:
				      guess_size(binary, &symbol,
						 next < symbols.count ? &symbols.items[next] : NULL);
		covered = symbol.address + symbol.size;
		if (symbol.size)
			LIST_APPEND(binary->arena, binary->functions, symbol);
	}
	LIST_FOR_EACH(stub, stubs)
		LIST_APPEND(binary->arena, binary->functions,
			    ((struct symbol){
				    arena_printf(binary->arena, "%s@plt", stub.slot.names.items[0]),
				    stub.address, binary->arch->plt.stub_size, .is_code = true }));
	if (stubs.count)
		qsort(binary->functions.items, binary->functions.count, sizeof(struct symbol),
		      compare_addresses);
	return binary->functions;
}

const struct symbol *binary_function_at(struct binary *binary, uint64_t address)
{
	const symbol_list functions = binary_functions(binary);
	const uint32_t below = symbols_up_to(functions, address);
	const struct symbol *function = below ? &functions.items[below - 1] : NULL;

	return function && address - function->address < function->size ? function : NULL;
}
