// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/function_search.h"

#include "lib/elf/debug_search.h"
#include "lib/elf/go_binary.h"
#include "lib/elf/uprobes.h"

#include <errno.h>
#include <fnmatch.h>
#include <gelf.h>
#include <string.h>

typedef LIST(const struct symbol *) function_list;

/* A file's functions. A large program has so many that only a glob may go through them all. */
struct function_index {
	struct binary *binary;
	function_list all;
	GHashTable *by_name; /* each value is a GPtrArray, since local functions can share a name */
};

static int open_nothing(const char *path G_GNUC_UNUSED)
{
	errno = ENOENT;
	return -1;
}

/*
 * The breakpoints reach every user of the file, so only the file itself may say where they go. The
 * process that mapped it may have put debug files of its own beside it.
 */
static struct binary *open_without_debug_files(const char *path, int file)
{
	static const struct debug_file_access access = { .open_regular = open_nothing };
	struct binary *binary =
		binary_set_add_open(binary_set_create(arena_create()), path, file, &access);

	return binary_open(binary, NULL) ? binary : NULL;
}

/* Whether the file defines a symbol that starts as the pattern does, up to its first wildcard. */
static bool defines_name_like(Elf *elf, const char *pattern)
{
	const size_t fixed = strcspn(pattern, "*?[\\");
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *table = NULL; (table = elf_nextscn(elf, table));) {
		if (!gelf_getshdr(table, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;

		Elf_Data *data = elf_getdata(table, NULL);

		for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
			const char *name = symbol.st_shndx != SHN_UNDEF ?
						   elf_strptr(elf, header.sh_link, symbol.st_name) :
						   NULL;

			if (name && !strncmp(name, pattern, fixed))
				return true;
		}
	}
	return false;
}

/*
 * A process is held meanwhile, so the many files that cannot match are spared the sorting of their
 * symbols.
 */
static bool may_have_functions(struct binary *binary, const struct spile_function_search *searches,
			       uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (i && !strcmp(searches[i].defining, searches[i - 1].defining))
			continue;

		g_auto(GStrv) names = g_strsplit(searches[i].defining, SPILE_SEARCH_SEPARATOR, -1);

		for (char **name = names; *name; name++)
			if (defines_name_like(binary->elf, *name))
				return true;
	}
	return false;
}

static void index_functions(struct function_index *index)
{
	const symbol_list symbols = binary_symbols(index->binary);

	for (const struct symbol *symbol = symbols.items; symbol < symbols.items + symbols.count;
	     symbol++) {
		if (!symbol->is_code || symbol->is_indirect)
			continue;

		GPtrArray *namesakes = g_hash_table_lookup(index->by_name, symbol->name);

		if (!namesakes) {
			namesakes = g_ptr_array_new();
			g_hash_table_insert(index->by_name, (char *)symbol->name, namesakes);
		}
		g_ptr_array_add(namesakes, (void *)symbol);
		LIST_APPEND(index->binary->arena, index->all, symbol);
	}
}

/* The functions come in the order of the alternatives that match them. */
static function_list find_matches(const struct function_index *index, const char *alternatives)
{
	g_auto(GStrv) names = g_strsplit(alternatives, SPILE_SEARCH_SEPARATOR, -1);
	struct arena *arena = index->binary->arena;
	function_list matches = { 0 };

	for (char **name = names; *name; name++) {
		const GPtrArray *namesakes = g_hash_table_lookup(index->by_name, *name);

		for (guint i = 0; namesakes && i < namesakes->len; i++)
			LIST_APPEND(arena, matches, namesakes->pdata[i]);
		if (namesakes || !strpbrk(*name, "*?["))
			continue;
		LIST_FOR_EACH(symbol, index->all)
			if (!fnmatch(*name, symbol->name, 0))
				LIST_APPEND(arena, matches, symbol);
	}
	return matches;
}

/* An exit that is left out makes the function open, so its return is seen at the caller. */
static void add_exits(struct binary *binary, address_list exits, struct spile_found_function *found)
{
	LIST_FOR_EACH(address, exits) {
		if (found->exit_count < SPILE_MOST_FOUND_EXITS &&
		    binary_offset_of(binary, address, &found->exits[found->exit_count]))
			found->exit_count++;
		else
			found->is_open = true;
	}
}

static void describe_returns(struct binary *binary, uint64_t entry,
			     struct spile_found_function *found)
{
	const struct function_exits exits = code_find_exits(binary, entry);

	found->is_open = exits.is_open;
	found->is_tail_recursive = exits.is_tail_recursive;
	found->may_be_tail_recursive = exits.may_be_tail_recursive;
	found->is_go = binary_is_go(binary);
	add_exits(binary, exits.own, found);
	found->own_exit_count = found->exit_count;
	add_exits(binary, exits.shared, found);
}

static void add_function(struct binary *binary, const struct symbol *symbol,
			 const struct spile_function_search *search, GArray *all)
{
	struct spile_found_function found = { .search = search->number };
	const uint64_t placed = code_is_entered_by_call(binary, symbol->address) ?
					code_place_uprobe(binary, symbol->address) :
					0;

	if (!placed || !binary_offset_of(binary, placed, &found.offset))
		return;
	g_strlcpy(found.name, symbol->name, sizeof(found.name));
	if (search->on_return)
		describe_returns(binary, symbol->address, &found);
	g_array_append_val(all, found);
}

static void run_search(const struct function_index *index,
		       const struct spile_function_search *search, GArray *all)
{
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);

	if (!find_matches(index, search->defining).count)
		return;

	const function_list matches = find_matches(index, search->function);

	LIST_FOR_EACH(symbol, matches)
		if (all->len <= SPILE_MOST_FOUND_FUNCTIONS && !strstr(symbol->name, ".cold") &&
		    g_hash_table_add(addresses, GSIZE_TO_POINTER(symbol->address)))
			add_function(index->binary, symbol, search, all);
}

GArray *function_search_run(const char *path, int file,
			    const struct spile_function_search *searches, uint32_t count)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct spile_found_function));
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							      (GDestroyNotify)g_ptr_array_unref);
	struct function_index index = { open_without_debug_files(path, file), .by_name = by_name };

	if (!index.binary || !may_have_functions(index.binary, searches, count))
		return all;
	index_functions(&index);
	for (uint32_t i = 0; i < count; i++)
		run_search(&index, &searches[i], all);
	return all;
}
