// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds functions by name: in the DWARF where there is any, and in the symbols. */
#include "lib/base/failure.h"
#include "lib/dwarf/code.h"
#include "lib/dwarf/die.h"
#include "lib/dwarf/go_entries.h"
#include "lib/dwarf/name_pattern.h"
#include "lib/elf/go_binary.h"
#include "lib/dwarf/entries.h"

#include <fnmatch.h>
#include <string.h>

bool code_query_parse(struct arena *arena, const char *text, struct code_query *query,
		      GError **error)
{
	char *function = arena_strdup(arena, text), *file = strchr(function, '@');
	char *lines = file ? strrchr(file, ':') ?: strrchr(file, '+') : NULL;

	/* A "+" may be part of a path, such as c++/vector. */
	if (lines && *lines == '+' && !g_ascii_isdigit(lines[1]))
		lines = NULL;
	query->function = function;
	query->lines_are_relative = lines && *lines == '+';
	if (file)
		*file++ = '\0';
	if (lines)
		*lines++ = '\0';
	query->is_wildcard = name_has_wildcards(function);
	query->file = file;
	query->lines = lines;
	if (!*function || (file && !*file))
		return fail(
			error,
			"'%s' names no %s: the form is function, function@file or function@file:line",
			text, *function ? "file" : "function");
	if (lines && !g_regex_match_simple("^(\\*|\\d{1,8}(-\\d{1,8})?(,\\d{1,8}(-\\d{1,8})?)*)$",
					   lines, 0, 0))
		return fail(
			error,
			"'%s' is not a line, a range of lines such as 7-9, a list of those, or *",
			lines);
	return true;
}

bool file_matches(const char *pattern, const char *path)
{
	if (!pattern || !fnmatch(pattern, path, 0))
		return true;
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		if (!fnmatch(pattern, slash + 1, 0))
			return true;
	return false;
}

struct search {
	struct binary *binary;
	const struct code_query *query;
	GHashTable *addresses; /* of the functions that have been found, or that must be left out */
	place_list found;
	const char *filtered; /* why a function of that name was left out, or NULL */
	const char *hint; /* the functions whose names came near, or NULL */
	bool is_go;
	bool may_miss_inlined; /* Go's table may have inlined calls that cannot be read */
};

static struct code_place place_of_row(struct binary *binary, const struct index_row *row)
{
	return (struct code_place){
		.binary = binary,
		.address = row->address,
		.function = dwarf_index_text(binary, row->name),
		.file = dwarf_index_text(binary, row->file),
		.line = row->line,
		.die = row->die,
		.outer = row->outer,
		.is_inlined = row->kind == INDEX_INLINED,
		.at_entry = row->kind == INDEX_FUNCTION,
	};
}

static bool passes(struct search *search, bool is_inlined, bool is_external)
{
	const struct code_query *query = search->query;
	const char *filtered = is_inlined && query->skips_inlined ?
				       "is only ever inlined, so it has no call and no return" :
			       !is_inlined && query->skips_calls       ? "is never inlined" :
			       !is_external && query->skips_unexported ? "is not exported" :
									 NULL;

	search->filtered = filtered ?: search->filtered;
	return !filtered;
}

static void search_dwarf(struct search *search, struct name_pattern *pattern)
{
	struct binary *binary = search->binary;
	const struct index_rows rows = name_pattern_rows(pattern);
	const struct index_row *last = NULL;

	for (const struct index_row *row = rows.items; row < rows.items + rows.count; row++) {
		const bool repeats = last && last->name == row->name && last->file == row->file &&
				     last->line == row->line && last->full_name == row->full_name;
		const char *name =
			row->kind <= INDEX_INLINED ? name_pattern_match_row(pattern, row) : NULL;

		if (!name || (!repeats && !file_matches(search->query->file,
							dwarf_index_text(binary, row->file))))
			continue;
		/* Aliases share an address, and some compilers describe a function twice. */
		if (row->kind == INDEX_FUNCTION &&
		    !g_hash_table_add(search->addresses, GSIZE_TO_POINTER(row->address)))
			continue;
		if ((repeats && search->query->skips_repeats) ||
		    !passes(search, row->kind == INDEX_INLINED, row->is_external))
			continue;
		LIST_APPEND(binary->arena, search->found, place_of_row(binary, row));
		search->found.items[search->found.count - 1].function = name;
		last = row;
	}
}

/* The name that a script knows a symbol by, or NULL if the symbol is no function's entry. */
static const char *plain_name(struct arena *arena, const struct symbol *symbol)
{
	static const char *const clone_marks[] = { ".isra.",  ".constprop.", ".part.",
						   ".llvm.",  ".lto_priv.",  ".specialized.",
						   ".__uniq." };
	const char *name = symbol->name, *dot = strchr(name, '.');

	/* mold names the stubs of the PLT. */
	if (!symbol->is_code || strstr(name, "$plt") ||
	    (name[0] == '_' &&
	     (g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_"))) ||
	    (dot && (strstr(dot, ".cold.") || g_str_has_suffix(dot, ".cold"))))
		return NULL;
	for (size_t i = 0; dot && i < G_N_ELEMENTS(clone_marks); i++)
		if (g_str_has_prefix(dot, clone_marks[i]))
			return arena_strndup(arena, name, (size_t)(dot - name));
	/* With LTO, clang numbers static functions that have the same name. */
	if (dot && !symbol->is_global && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
		return arena_strndup(arena, name, (size_t)(dot - name));
	return name;
}

/* Returns the name under which the symbol matches, or NULL. */
static const char *match_symbol(const struct search *search, const struct symbol *symbol,
				struct name_pattern *pattern)
{
	/* The dots of a name in Go start no suffix. */
	const char *plain = search->is_go && symbol->is_code &&
					    binary_has_go_at(search->binary, symbol->address) ?
				    symbol->name :
				    plain_name(search->binary->arena, symbol);

	if (plain && plain != symbol->name && !strcmp(search->query->function, symbol->name))
		return symbol->name;
	return plain ? name_pattern_match_symbol(pattern, plain) : NULL;
}

static bool uses_dwarf(const struct search *search)
{
	return !search->query->uses_symbols_only && binary_has_dwarf(search->binary);
}

/* A symbol can be an alias of a function that the DWARF has under another name. */
static void search_symbols(struct search *search, struct name_pattern *pattern)
{
	struct binary *binary = search->binary;
	const symbol_list symbols = binary_symbols(binary);

	LIST_FOR_EACH(symbol, symbols) {
		const char *name = match_symbol(search, &symbol, pattern);

		if (!name ||
		    g_hash_table_contains(search->addresses, GSIZE_TO_POINTER(symbol.address)) ||
		    !passes(search, false, symbol.is_global))
			continue;

		struct code_place place = { binary, symbol.address, name, .at_entry = true };

		if (uses_dwarf(search) && strcmp(search->query->function, "*") != 0) {
			const struct code_place described = code_place_at(binary, symbol.address);

			place = described.die && described.at_entry ? described : place;
			place.function = name;
		}
		if (place.file ? file_matches(search->query->file, place.file) :
				 !search->query->file) {
			g_hash_table_add(search->addresses, GSIZE_TO_POINTER(symbol.address));
			LIST_APPEND(binary->arena, search->found, place);
		}
	}
}

/* With no DWARF to look at, a user cannot tell that some of a function's calls were inlined. */
static void search_go_table(struct search *search, struct name_pattern *pattern)
{
	const struct code_query *query = search->query;
	const place_list copies = go_find_inlined(search->binary, pattern, query->skips_repeats,
						  &search->may_miss_inlined);

	if (copies.count && query->wants_first_instruction)
		for (uint32_t i = 0; i < search->found.count; i++)
			search->found.items[i].doubt =
				"some of its calls are inlined, and those have no return";
	LIST_FOR_EACH(copy, copies)
		if (passes(search, true, true))
			LIST_APPEND(search->binary->arena, search->found, copy);
}

/*
 * An IFUNC's symbol is its resolver. A wildcard passes over it, and asking for it by name is an
 * error.
 */
static bool leave_out_resolvers(struct search *search, GError **error)
{
	const symbol_list symbols = search->binary->kind == BINARY_USER ?
					    binary_symbols(search->binary) :
					    (symbol_list){ 0 };

	LIST_FOR_EACH(symbol, symbols) {
		if (symbol.is_indirect && !strcmp(symbol.name, search->query->function))
			return fail(
				error,
				"'%1$s' is an IFUNC: its symbol is only a resolver, which picks an implementation at start-up. "
				"With debuginfo, probe those, as in function(\"__%1$s_*\"); or probe the caller's plt(\"%1$s\")",
				symbol.name);
		if (symbol.is_indirect)
			g_hash_table_add(search->addresses, GSIZE_TO_POINTER(symbol.address));
	}
	return true;
}

static void explain_no_function(struct search *search, GError **error)
{
	struct binary *binary = search->binary;
	const struct code_query *query = search->query;
	const symbol_list symbols = binary_symbols(binary);
	struct suggestion suggestion = { .wanted = query->function };
	bool exists = false;

	LIST_FOR_EACH(symbol, symbols) {
		exists |= !g_strcmp0(symbol.name, query->function);
		if (symbol.is_code && query->function && !query->is_wildcard)
			suggestion_offer(&suggestion, symbol.name);
	}

	const char *hint = exists	? NULL :
			   search->hint ?:
					  suggestion_hint(&suggestion, binary->arena);
	const char *more = uses_dwarf(search) || query->uses_symbols_only || exists ||
					   (search->is_go && !search->may_miss_inlined) ?
				   NULL :
				   binary->dwarf_problem;

	if (search->filtered)
		fail(error, "'%s' %s", query->function, search->filtered);
	else
		fail(error, "%s has no function '%s'%s%s%s%s%s%s",
		     binary->kind == BINARY_KERNEL ? "the kernel" : binary->name, query->function,
		     query->file ? " in " : "", query->file ?: "", hint ? "; " : "", hint ?: "",
		     more ? "\nan inlined one would need DWARF, and " : "", more ?: "");
}

static void search_for_name(struct search *search, const char *name)
{
	const struct code_query *query = search->query;
	g_autoptr(name_pattern) pattern =
		name_pattern_create(search->binary, name, uses_dwarf(search));

	do {
		if (uses_dwarf(search))
			search_dwarf(search, pattern);
		if (!query->file || !name_has_wildcards(name))
			search_symbols(search, pattern);
		if (search->is_go && !query->file)
			search_go_table(search, pattern);
	} while (!search->found.count && !search->filtered && name_pattern_widen(pattern));
	search->hint = query->file ? NULL : name_pattern_hint(pattern);
	if (search->found.count && query->warning && !query->lines)
		*query->warning = name_pattern_warning(pattern);
	if (search->may_miss_inlined && query->warning && !query->skips_inlined)
		*query->warning = arena_printf(
			search->binary->arena,
			"this misses any calls that were inlined, since the Go table of %s does not give them in a form that Spile knows",
			search->binary->name);
	search->found = go_leave_out_wrappers(search->found);
}

static void find_functions(struct search *search, GError **error)
{
	const char *name = search->query->function;
	/* Older scripts know a system call's entry by the name that it had then. */
	const char *const patterns[] = {
		name, search->binary->kind == BINARY_KERNEL && g_str_has_prefix(name, "sys_") ?
			      arena_printf(search->binary->arena, "%s%s",
					   search->binary->arch->kernel.syscall_prefix, name) :
			      NULL
	};

	if (!leave_out_resolvers(search, error))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(patterns) && patterns[i]; i++)
		search_for_name(search, patterns[i]);
	if (!search->found.count && error)
		explain_no_function(search, error);
}

static bool holds_a_line(const struct code_place *function, const struct code_query *query)
{
	for (char *at = (char *)query->lines; *at != '*' && !query->lines_are_relative; at++) {
		const uint32_t first = (uint32_t)strtoul(at, &at, 10),
			       last = *at == '-' ? (uint32_t)strtoul(at + 1, &at, 10) : first;

		if (function->line <= last &&
		    (function->line >= first || place_last_line_reaches(function, first)))
			return true;
		if (!*at)
			return false;
	}
	return true;
}

/* Adds the places that the query wants within one function that matched. */
static void refine(struct code_place function, const struct code_query *query, place_list *found,
		   GString *nearby)
{
	if (query->lines && query->wants_statements)
		place_add_statements(&function, query, found, nearby);
	else if (query->lines && !holds_a_line(&function, query))
		return;
	else if (query->label)
		place_add_labels(&function, query->label, found);
	else if (query->callee)
		place_add_callees(&function, query, found);
	else
		LIST_APPEND(function.binary->arena, *found, function);
}

/* A listing needs each function's name and variables, and is spared the search for its entries. */
static place_list choose_addresses(place_list found, const struct code_query *query)
{
	if (query->label || (query->lines && query->wants_statements))
		return find_statements(found, query);
	if (!query->skips_repeats)
		return find_entries(found, query);
	for (uint32_t i = 0; !query->wants_first_instruction && !query->callee && i < found.count;
	     i++)
		place_skip_prologue(&found.items[i]);
	return found;
}

place_list code_find(struct binary *binary, const struct code_query *query, GError **error)
{
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) nearby = g_string_new(NULL);
	struct search search = { binary, query, .addresses = addresses,
				 .is_go = binary_is_go(binary) };
	const char *needs_dwarf = query->file	? "a file or a line" :
				  query->label	? ".label" :
				  query->callee ? ".callee" :
				  query->skips_calls && !binary_go_table(binary) ? ".inline" :
										   NULL;
	place_list found = { 0 };

	if (needs_dwarf && !binary_has_dwarf(binary)) {
		fail(error, "%s needs DWARF, and %s", needs_dwarf, binary->dwarf_problem);
		return found;
	}
	find_functions(&search, error);
	LIST_FOR_EACH(function, search.found)
		refine(function, query, &found, nearby);
	found = found.count ? choose_addresses(found, query) : found;
	if (found.count || !search.found.count)
		return found;
	if (!query->lines && !query->label && !query->callee)
		fail(error, "'%s' is only ever inlined, so it has no call and no return",
		     query->function);
	else if (query->label || query->callee)
		fail(error, "'%s' has no %s '%s'", query->function,
		     query->label ? "label" : "direct call of", query->label ?: query->callee);
	else
		fail(error, "no statement of '%s' starts at line %s%s of %s%s%s", query->function,
		     query->lines_are_relative ? "+" : "", query->lines, query->file,
		     nearby->len ? "\nthe nearest lines with one are" : "", nearby->str);
	return found;
}
