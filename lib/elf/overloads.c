// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/overloads.h"

#include "lib/names/cxx_match.h"

#include <string.h>

/* The functions of one name. */
struct overload_set {
	string_list symbols;
	string_list signatures; /* all different. They are worked out when the name is first used */
	bool has_overloads; /* the symbols have more than one signature */
};

static struct overload_set *set_named(struct binary *binary, const char *name)
{
	struct overload_set *set = g_hash_table_lookup(binary->overloads, name);

	if (!set) {
		set = ARENA_NEW(binary->arena, struct overload_set);
		g_hash_table_insert(binary->overloads, arena_strdup(binary->arena, name), set);
	}
	return set;
}

static void read_sets(struct binary *binary)
{
	const symbol_list symbols = binary_symbols(binary);

	binary->overloads = g_hash_table_new(g_str_hash, g_str_equal);
	binary_set_on_destroy(binary->set, (GDestroyNotify)g_hash_table_unref, binary->overloads);
	LIST_FOR_EACH(symbol, symbols) {
		g_autofree char *name = symbol.is_code ? demangle(symbol.name) : NULL;
		struct overload_set *set = name ? set_named(binary, name) : NULL;

		if (set)
			LIST_APPEND(binary->arena, set->symbols, symbol.name);
	}
}

static const char *find_equal(const struct overload_set *set, const char *signature)
{
	LIST_FOR_EACH(known, set->signatures)
		if (!strcmp(known, signature))
			return known;
	return NULL;
}

/* DWARF spells some types in another way than the demangler does. */
static const char *find_equivalent(const struct overload_set *set, const char *signature)
{
	struct arena *scratch = arena_create();
	const struct cxx_name wanted = cxx_name_parse(scratch, signature);
	const char *found = NULL;

	LIST_FOR_EACH(known, set->signatures) {
		const struct cxx_name name = cxx_name_parse(scratch, known);

		if (!found && cxx_name_matches(&wanted, &name, CXX_OMITS_DETAILS))
			found = known;
	}
	arena_destroy(scratch);
	return found;
}

/* Leaves out of a list of parameters what programs do not write. A probe point takes the result. */
static const char *shorten(struct arena *arena, const char *signature, size_t name_length)
{
	static const char *const rewrites[][2] = {
		{ "\\b__(cxx11|1)::", "" },
		{ ", std::(allocator|char_traits|less|hash|equal_to|default_delete)(<(?:[^<>]|(?2))*>) ?(?=, std::allocator<|>)",
		  "" },
		{ "\\bstd::basic_(string|string_view|istream|ostream)<char>", "std::\\1" },
	};
	g_autofree char *text = g_strdup(signature + name_length);

	for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
		g_autoptr(GRegex) regex = g_regex_new(rewrites[i][0], G_REGEX_RAW, 0, NULL);
		char *shorter = g_regex_replace(regex, text, -1, 0, rewrites[i][1], 0, NULL);

		if (shorter) {
			g_free(text);
			text = shorter;
		}
	}
	return arena_printf(arena, "%.*s%s", (int)name_length, signature, text);
}

/* Shortening must not make two overloads the same again. */
static const char *spell_distinctly(struct arena *arena, const struct overload_set *set,
				    const char *name, const char *signature)
{
	const size_t name_length = strlen(name);
	const char *shorter = g_str_has_prefix(signature, name) && strstr(signature, "std::") ?
				      shorten(arena, signature, name_length) :
				      signature;

	LIST_FOR_EACH(other, set->signatures)
		if (shorter != signature && other != signature && g_str_has_prefix(other, name) &&
		    strstr(other, "std::") && !strcmp(shorten(arena, other, name_length), shorter))
			return signature;
	return shorter;
}

const char *distinct_name(struct binary *binary, const char *name, const char *signature)
{
	struct arena *arena = binary->arena;

	if (!binary->overloads)
		read_sets(binary);

	struct overload_set *set = set_named(binary, name);

	LIST_FOR_EACH(symbol, set->symbols) {
		g_autofree char *own = demangle_signature(symbol);

		if (!find_equal(set, own))
			LIST_APPEND(arena, set->signatures, arena_strdup(arena, own));
		set->has_overloads = set->signatures.count > 1;
	}
	set->symbols.count = 0;

	const char *known = find_equal(set, signature) ?: find_equivalent(set, signature);

	if (!known) {
		known = arena_strdup(arena, signature);
		LIST_APPEND(arena, set->signatures, known);
	}
	/* A function keeps its name though an inlined overload of it turns up later. */
	if (known == set->signatures.items[0] && !set->has_overloads)
		return arena_strdup(arena, name);
	return spell_distinctly(arena, set, name, known);
}

const char *distinct_name_of_symbol(struct binary *binary, const char *symbol)
{
	g_autofree char *name = demangle(symbol);
	g_autofree char *signature = demangle_signature(symbol);

	return name ? distinct_name(binary, name, signature) : symbol;
}
