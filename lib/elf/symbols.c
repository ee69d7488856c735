// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/go_binary.h"

#include <elfutils/libdwfl.h>
#include <string.h>

/* Among aliases, a global symbol comes first, and then the one with fewer leading underscores. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return b->is_global - a->is_global				     ?:
		       (int)strspn(a->name, "_") - (int)strspn(b->name, "_") ?:
		       strcmp(a->name, b->name);
}

/* libdwfl takes the fullest table that it can find, MiniDebugInfo's too. */
symbol_list binary_read_symbol_table(struct binary *binary)
{
	const int count = binary->module ? dwfl_module_getsymtab(binary->module) : 0;
	symbol_list symbols = { 0 };

	for (int i = 1; i < count; i++) {
		GElf_Sym raw;
		GElf_Addr address;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(binary->module, i, &raw, &address,
							   &section, NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF || section == SHN_ABS ||
		    section == (GElf_Word)-1)
			continue;

		const int type = GELF_ST_TYPE(raw.st_info);
		const struct symbol symbol = {
			.name = strchr(name, '@') ?
					arena_strndup(binary->arena, name, strcspn(name, "@")) :
					name,
			.address = address,
			.size = raw.st_size,
			.is_code = type == STT_FUNC || type == STT_GNU_IFUNC,
			.is_global = GELF_ST_BIND(raw.st_info) != STB_LOCAL,
			.is_indirect = type == STT_GNU_IFUNC,
		};

		if (type != STT_SECTION && type != STT_FILE && type != STT_TLS)
			LIST_APPEND(binary->arena, symbols, symbol);
	}
	binary_add_go_symbols(binary, &symbols);
	if (symbols.count)
		qsort(symbols.items, symbols.count, sizeof(struct symbol), compare_symbols);
	return symbols;
}

symbol_list binary_symbols(struct binary *binary)
{
	if (!binary->symbols_read) {
		binary->symbols_read = true;
		if (binary->kind == BINARY_KERNEL)
			binary->set->kernel_hooks->read_symbols(binary);
		else
			binary->symbols = binary_read_symbol_table(binary);
	}
	return binary->symbols;
}

const struct symbol *binary_find_symbol(struct binary *binary, const char *name)
{
	const symbol_list symbols = binary_symbols(binary);

	for (uint32_t i = 0; i < symbols.count; i++)
		if (symbols.items[i].name[0] == name[0] && !strcmp(symbols.items[i].name, name))
			return &symbols.items[i];
	return NULL;
}

uint32_t symbols_up_to(symbol_list symbols, uint64_t address)
{
	uint32_t low = 0;

	for (uint32_t high = symbols.count; low < high;) {
		const uint32_t middle = low + (high - low) / 2;

		if (symbols.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct symbol *binary_symbol_before(struct binary *binary, uint64_t address)
{
	const symbol_list symbols = binary_symbols(binary);
	uint32_t low = symbols_up_to(symbols, address);

	while (low > 1 && symbols.items[low - 2].address == symbols.items[low - 1].address)
		low--;
	return low ? &symbols.items[low - 1] : NULL;
}

bool binary_mentions(struct binary *binary, const char *name)
{
	struct section names;

	return binary_find_symbol(binary, name) ||
	       (binary_section_named(binary, ".dynstr", &names) && names.bytes &&
		memmem(names.bytes, names.size, name, strlen(name) + 1));
}

const char *readable_name(struct arena *arena, const char *symbol)
{
	g_autofree char *demangled = demangle(symbol);

	return demangled ? arena_strdup(arena, demangled) : symbol;
}
