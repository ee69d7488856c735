// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/name_pattern.h"

#include "lib/dwarf/signature.h"
#include "lib/elf/go_binary.h"
#include "lib/names/cxx_match.h"
#include "lib/names/go_name.h"
#include "lib/names/mangling.h"

#include <fnmatch.h>
#include <string.h>

#define WILDCARDS "*?["

enum {
	LARGEST_SCRATCH = 1 << 20,
	MOST_HINTS = 8,
};

struct name_pattern {
	struct binary *binary;
	const char *text;
	bool uses_dwarf, is_go;

	/* The text as a name of C++ or Rust. If it is a mangled one, that is demangled first. */
	struct cxx_name name;
	bool is_mangled;
	bool is_one_word; /* the text is all of the name's one word, as every name in C is */
	const char *needle; /* text that the word of each function that matches must hold */

	/* The present reading. */
	enum cxx_leniency leniency;
	bool is_wildcard;

	struct arena *scratch; /* for the trees of the functions' names */
	GHashTable *verdicts; /* for the present reading, by linkage name or by declaration */
	struct {
		uint32_t name, full_name;
		bool matches_as_text, has_word;
	} last_row;

	string_list near_misses; /* functions that have the right word, and did not match */
	/* A function that matched as a name, and one that matched only as a wildcard. */
	const char *named, *unnamed;
};

/* The longest run of a word that has no wildcard. Operators and closures have several spellings. */
static const char *needle_of(struct arena *arena, const struct cxx_part *part)
{
	const char *longest = "";
	size_t longest_length = 0;

	if (part->is_operator)
		return "operator";
	if (!strcmp(part->word, RUST_CLOSURE))
		return "{closure";
	for (const char *at = part->word; *at && *at != '[' && *at != '\\';) {
		const size_t length = strcspn(at, WILDCARDS "\\");

		if (length > longest_length) {
			longest = at;
			longest_length = length;
		}
		at += length ?: 1;
	}
	return arena_strndup(arena, longest, longest_length);
}

bool name_has_wildcards(const char *text)
{
	struct arena *arena = arena_create();
	const struct cxx_name name = cxx_name_parse(arena, text);
	const bool has_wildcards =
		strchr(text, '.') ? go_name_has_wildcards(text) && cxx_name_has_wildcards(&name) :
				    cxx_name_has_wildcards(&name);

	arena_destroy(arena);
	return has_wildcards;
}

/* Whether the text is read as a wildcard from the start. `operator*` is, as in SystemTap. */
static bool starts_as_wildcard(const struct name_pattern *pattern)
{
	const struct cxx_part *last = cxx_name_last(&pattern->name);

	if (pattern->is_go && strstr(pattern->text, "(*"))
		return false;
	return !strpbrk(pattern->text, WILDCARDS) || cxx_name_has_wildcards(&pattern->name) ||
	       (strchr(last->word, '*') && !last->parameters.is_given &&
		!strstr(pattern->text, "operator "));
}

struct name_pattern *name_pattern_create(struct binary *binary, const char *text, bool uses_dwarf)
{
	struct name_pattern *pattern = g_new(struct name_pattern, 1);
	g_autofree char *demangled = strpbrk(text, WILDCARDS) ? NULL : demangle_signature(text);

	*pattern = (struct name_pattern){
		.binary = binary,
		.text = text,
		.uses_dwarf = uses_dwarf,
		.is_go = binary_is_go(binary),
		.name = cxx_name_parse(binary->arena, demangled ?: text),
		.is_mangled = demangled,
		.scratch = arena_create(),
		.verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};

	const struct cxx_part *last = cxx_name_last(&pattern->name);

	pattern->is_one_word = !last->is_operator && !strcmp(last->word, text);
	pattern->needle = needle_of(binary->arena, last);
	pattern->is_wildcard = starts_as_wildcard(pattern);
	return pattern;
}

void name_pattern_destroy(struct name_pattern *pattern)
{
	arena_destroy(pattern->scratch);
	g_hash_table_unref(pattern->verdicts);
	g_free(pattern);
}

struct index_rows name_pattern_rows(const struct name_pattern *pattern)
{
	return pattern->is_one_word && !pattern->is_go && !strstr(pattern->text, "::") ?
		       dwarf_index_find(pattern->binary, pattern->text,
					strcspn(pattern->text, WILDCARDS)) :
		       dwarf_index_all(pattern->binary);
}

static bool matches_as_text(const struct name_pattern *pattern, const char *name)
{
	return !strcmp(pattern->text, name) ||
	       (pattern->is_wildcard && strpbrk(pattern->text, WILDCARDS) &&
		!fnmatch(pattern->text, name, 0)) ||
	       (pattern->is_go && strchr(name, '.') &&
		go_name_matches(pattern->text, name, pattern->leniency > CXX_OMITS_DETAILS));
}

/* The tree lasts until the next call. */
static struct cxx_name parse(struct name_pattern *pattern, const char *text)
{
	if (arena_size(pattern->scratch) > LARGEST_SCRATCH) {
		arena_destroy(pattern->scratch);
		pattern->scratch = arena_create();
	}
	return cxx_name_parse(pattern->scratch, text);
}

/* A quick test on a function's name, before its whole signature is worked out. */
static bool has_word(struct name_pattern *pattern, const char *text)
{
	/* Text that is no name of C++, as one of Go's is, can only match as text. */
	if ((pattern->is_one_word && !pattern->is_wildcard) || !strstr(text, pattern->needle))
		return false;

	const struct cxx_name name = parse(pattern, text);

	return cxx_word_matches(cxx_name_last(&pattern->name), cxx_name_last(&name));
}

static bool signature_matches(struct name_pattern *pattern, const char *signature)
{
	const struct cxx_name name = parse(pattern, signature);

	return !pattern->name.has_hash &&
	       cxx_name_matches(&pattern->name, &name, pattern->leniency);
}

static void note_near_miss(struct name_pattern *pattern, const char *signature)
{
	if (pattern->near_misses.count > MOST_HINTS)
		return;
	LIST_FOR_EACH(known, pattern->near_misses)
		if (!strcmp(known, signature))
			return;
	LIST_APPEND(pattern->binary->arena, pattern->near_misses,
		    arena_strdup(pattern->binary->arena, signature));
}

/* What c++filt prints always matches, though the parser may not understand all of it. */
static bool is_verbose_name_of(const struct name_pattern *pattern, const char *symbol)
{
	g_autofree char *verbose = pattern->is_one_word && !strchr(pattern->text, '(') ?
					   NULL :
					   demangle_verbosely(symbol);

	return !g_strcmp0(verbose, pattern->text);
}

static bool mangled_name_matches(struct name_pattern *pattern, const char *symbol)
{
	g_autofree char *signature = demangle_signature(symbol);

	if (!signature)
		return false;
	if (signature_matches(pattern, signature) || is_verbose_name_of(pattern, symbol))
		return true;
	note_near_miss(pattern, signature);
	return false;
}

/*
 * Where gcc records no mangled name, the symbol of any out-of-line copy of the function gives it.
 * Those copies' rows come first among the rows of the name.
 */
static const char *mangled_name_of(struct binary *binary, Dwarf_Die *function, const char *name)
{
	const char *symbol = function_linkage_name(function);
	const struct index_rows rows = dwarf_index_find(binary, name, strlen(name) + 1);
	const void *declaration = function_declaration(function).addr;
	Dwarf_Die copy;

	for (const struct index_row *row = rows.items;
	     !symbol && row < rows.items + rows.count && row->kind == INDEX_FUNCTION; row++)
		if (die_by_id(binary, row->die, &copy) &&
		    function_declaration(&copy).addr == declaration)
			symbol = function_symbol_at(binary, function, row->address);
	return symbol;
}

/* Spelling a name from its DIEs is slow, and cannot help if the symbol lacks a scope's word. */
static bool may_have_scopes(const struct name_pattern *pattern, const char *symbol)
{
	g_autofree char *name = demangle(symbol);

	LIST_FOR_EACH(part, pattern->name.parts)
		if (name && !part.is_operator && !strpbrk(part.word, WILDCARDS "{") &&
		    !strstr(name, part.word))
			return false;
	return true;
}

static bool function_matches(struct name_pattern *pattern, Dwarf_Die *function, const char *name)
{
	const uint32_t style = SIGNATURE_HAS_PARAMETERS | SIGNATURE_MARKS_INLINE;
	const char *symbol = mangled_name_of(pattern->binary, function, name);

	if (mangled_name_matches(pattern, symbol))
		return true;
	if (!may_have_scopes(pattern, symbol))
		return false;

	g_autofree char *resolved = function_signature(function, style);
	g_autofree char *written = function_signature(function, style | SIGNATURE_KEEPS_TYPEDEFS);

	if (signature_matches(pattern, resolved) || signature_matches(pattern, written))
		return true;
	if (!is_mangled(symbol))
		note_near_miss(pattern, resolved);
	return false;
}

/*
 * A mangled name means one symbol, and that function's inlined copies. Those of a constructor are
 * recorded under any one of its variants.
 */
static bool is_copy_of_symbol(struct name_pattern *pattern, Dwarf_Die *function, const char *name)
{
	const char *symbol = mangled_name_of(pattern->binary, function, name);

	return symbol && (!strcmp(symbol, pattern->text) ||
			  (symbol_has_variants(pattern->text) &&
			   symbol_is_deleting_destructor(symbol) ==
				   symbol_is_deleting_destructor(pattern->text) &&
			   mangled_name_matches(pattern, symbol)));
}

static bool row_matches_as_name(struct name_pattern *pattern, const struct index_row *row,
				const char *name)
{
	Dwarf_Die function;
	void *verdict;

	if (pattern->is_one_word)
		return true;
	if ((pattern->is_mangled && row->kind != INDEX_INLINED) ||
	    !die_by_id(pattern->binary, row->die, &function))
		return false;

	/* Each unit has its own declaration of a function, but all have the same linkage name. */
	const char *linkage_name = function_linkage_name(&function);
	g_autofree char *key = linkage_name ?
				       g_strdup(linkage_name) :
				       g_strdup_printf("%p", function_declaration(&function).addr);

	if (!g_hash_table_lookup_extended(pattern->verdicts, key, NULL, &verdict)) {
		verdict = GINT_TO_POINTER(pattern->is_mangled ?
						  is_copy_of_symbol(pattern, &function, name) :
						  function_matches(pattern, &function, name));
		g_hash_table_insert(pattern->verdicts, g_steal_pointer(&key), verdict);
	}
	return verdict;
}

bool name_means_function(struct binary *binary, const char *text, uint64_t die)
{
	Dwarf_Die function;
	const char *name = die_by_id(binary, die, &function) ? dwarf_diename(&function) : NULL;

	if (!name)
		return false;

	g_autoptr(name_pattern) pattern = name_pattern_create(binary, text, true);

	pattern->leniency = CXX_OMITS_QUALIFIERS;
	return matches_as_text(pattern, name) ||
	       (has_word(pattern, name) &&
		(pattern->is_one_word || function_matches(pattern, &function, name)));
}

/* Keeps what name_pattern_warning() needs, and returns the name. */
static const char *note_match(struct name_pattern *pattern, const char *name, bool is_by_word)
{
	const char **first = is_by_word ? &pattern->named : &pattern->unnamed;

	*first = *first ?: name;
	return name;
}

const char *name_pattern_match_row(struct name_pattern *pattern, const struct index_row *row)
{
	const char *name = dwarf_index_text(pattern->binary, row->name);

	if (row->name != pattern->last_row.name || row->full_name != pattern->last_row.full_name) {
		const char *full_name = dwarf_index_text(pattern->binary, row->full_name);

		/* A listing prints the row's own name, whose arguments may have scopes. */
		pattern->last_row.matches_as_text =
			!strcmp(pattern->text, name) ||
			matches_as_text(pattern, strstr(pattern->text, "::") ? full_name : name);
		/* For a kernel's many rows, the word is looked at only where it decides. */
		pattern->last_row.has_word =
			!(pattern->last_row.matches_as_text && pattern->is_one_word) &&
			has_word(pattern, name);
		pattern->last_row.name = row->name;
		pattern->last_row.full_name = row->full_name;
	}
	if (pattern->last_row.matches_as_text ||
	    (pattern->last_row.has_word && row_matches_as_name(pattern, row, name)))
		return note_match(pattern, pattern->is_mangled ? pattern->text : name,
				  pattern->last_row.has_word);
	return NULL;
}

const char *name_pattern_match_symbol(struct name_pattern *pattern, const char *symbol)
{
	g_autofree char *full = pattern->is_mangled ? NULL : demangle(symbol);

	if (!full)
		return matches_as_text(pattern, symbol) ? symbol : NULL;

	const char *last = g_strrstr_len(full, (gssize)strcspn(full, "<"), "::");
	const bool is_by_text =
		matches_as_text(pattern, full) || (last && matches_as_text(pattern, last + 2));
	const bool is_by_word = !(is_by_text && pattern->is_one_word) && has_word(pattern, full);

	if (is_by_text ||
	    (is_by_word ? mangled_name_matches(pattern, symbol) :
			  strchr(pattern->text, '(') && is_verbose_name_of(pattern, symbol)))
		return note_match(pattern, arena_strdup(pattern->binary->arena, full), is_by_word);
	return matches_as_text(pattern, symbol) ? symbol : NULL;
}

bool name_pattern_widen(struct name_pattern *pattern)
{
	/* DWARF says which namespaces are inline, so there is no need to guess. */
	const enum cxx_leniency widest =
		pattern->is_mangled ? CXX_OMITS_DETAILS :
		!pattern->near_misses.count ?
				      pattern->is_go ? CXX_OMITS_OUTER_SCOPES : CXX_OMITS_DETAILS :
		pattern->uses_dwarf ? CXX_OMITS_QUALIFIERS :
				      CXX_OMITS_INNER_SCOPES;

	g_hash_table_remove_all(pattern->verdicts);
	pattern->last_row.name = 0;
	pattern->named = pattern->unnamed = NULL;
	if (pattern->leniency < widest)
		pattern->leniency++;
	else if (!pattern->is_wildcard)
		pattern->is_wildcard = true;
	else
		return false;
	return true;
}

const char *name_pattern_warning(const struct name_pattern *pattern)
{
	struct arena *arena = pattern->binary->arena;

	if (pattern->named && pattern->leniency == CXX_OMITS_INNER_SCOPES)
		return arena_printf(
			arena,
			"'%s' is taken for '%s', as if the scopes that it leaves out were inline namespaces",
			pattern->text, pattern->named);
	if (pattern->named && pattern->unnamed && cxx_name_last(&pattern->name)->is_operator &&
	    !cxx_name_has_wildcards(&pattern->name))
		return arena_printf(
			arena,
			"'%1$s' is a wildcard, and matches '%2$s' too; for the one operator, write '%1$s(*)'",
			pattern->text, pattern->unnamed);
	return NULL;
}

const char *name_pattern_hint(const struct name_pattern *pattern)
{
	if (!pattern->near_misses.count)
		return NULL;

	GString *hint = g_string_new("functions with such a name are:");

	for (uint32_t i = 0; i < pattern->near_misses.count; i++)
		g_string_append_printf(hint, "%s%s", i ? "; " : "\n",
				       i < MOST_HINTS ? pattern->near_misses.items[i] :
							"and others");
	return arena_take_string(pattern->binary->arena, hint);
}
