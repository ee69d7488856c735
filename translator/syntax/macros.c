// SPDX-License-Identifier: GPL-2.0-or-later
/* The preprocessor's second stage: @define and the expansion of macros. */
#include "translator/driver/released.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/parser.h"
#include "translator/syntax/preprocess.h"

#include <string.h>

enum {
	DEEPEST_EXPANSION = 200,
	MOST_EXPANSION_STEPS = 2000000
};

struct macro {
	string_list parameters;
	token_list body;
	bool is_from_spile;
	bool expanding; /* its body is being expanded, so a use of it now is recursion */
};

struct macro_library {
	struct compilation *compilation;
	GHashTable *of_spile, *of_libraries; /* by name, without the "@" */
	GHashTable *unread; /* from a macro's name to the source of a file that is not lexed yet */
};

/* The arguments of the macro whose body is being read. They are expanded already. */
struct bindings {
	const struct macro *macro;
	LIST(token_list) values;
};

struct expander {
	struct compilation *compilation;
	const struct macro_library *library;
	GHashTable *own; /* the macros that this file defines, by name */
	uint32_t depth;
	uint64_t work; /* tokens produced inside macros, to stop exponential growth */
	bool failed;
};

static int kind_at(token_list tokens, uint32_t index)
{
	return index < tokens.count ? tokens.items[index].kind : TOKEN_END;
}

static bool is_define(const struct token *token)
{
	return token->kind == TOKEN_AT_NAME && !g_strcmp0(token->text, "@define");
}

static gboolean is_in_file(void *name G_GNUC_UNUSED, void *source, void *file)
{
	return source == file;
}

static struct macro *find_in_spile(const struct macro_library *library, const char *name)
{
	struct source *source = g_hash_table_lookup(library->unread, name);

	if (source) {
		g_hash_table_foreach_remove(library->unread, is_in_file, source);
		macro_library_add(library, lex(library->compilation->arena, source));
	}
	return g_hash_table_lookup(library->of_spile, name);
}

/*
 * Spile's own code sees only Spile's macros, even where one of them is expanded in a script. Other
 * code sees Spile's last.
 */
static struct macro *find_macro(const struct expander *expander, const char *name,
				struct location from)
{
	struct macro *macro = g_hash_table_lookup(expander->own, name) ?:
				      g_hash_table_lookup(expander->library->of_libraries, name);

	if (macro && (macro->is_from_spile || !location_is_from(from, SOURCE_SPILE)))
		return macro;
	return find_in_spile(expander->library, name);
}

/* A script may define a macro that Spile has gained since its first release. */
static bool is_taken(const struct expander *expander, const char *name, struct location at)
{
	if (location_is_from(at, SOURCE_SPILE))
		return g_hash_table_contains(expander->own, name);

	const struct macro *macro = find_macro(expander, name, at);

	return macro && (!macro->is_from_spile || macro_is_released(expander->compilation, name));
}

/* Reports the first mistake, and returns the end of the list so that the caller stops reading. */
static uint32_t give_up(struct expander *expander, token_list tokens, uint32_t index,
			const char *message)
{
	if (!expander->failed)
		parse_error(expander->compilation, tokens.items[MIN(index, tokens.count - 1)].at,
			    "%s", message);
	expander->failed = true;
	return tokens.count;
}

/*
 * This and the readers below take the index of their first token, and return the index after their
 * last.
 */
static uint32_t read_definition(struct expander *expander, token_list tokens, uint32_t at)
{
	struct arena *arena = expander->compilation->arena;
	struct macro *macro = ARENA_NEW(arena, struct macro);
	const uint32_t name_at = ++at;

	if (kind_at(tokens, at++) != TOKEN_IDENTIFIER)
		return give_up(expander, tokens, name_at,
			       "expected the macro's name after @define");
	if (kind_at(tokens, at) == '(') {
		do {
			if (kind_at(tokens, ++at) != TOKEN_IDENTIFIER)
				return give_up(expander, tokens, at,
					       "expected the name of a parameter");
			LIST_APPEND(arena, macro->parameters, tokens.items[at].text);
		} while (kind_at(tokens, ++at) == ',');
		if (kind_at(tokens, at++) != ')')
			return give_up(expander, tokens, at - 1,
				       "expected ',' or ')' after a parameter");
	}
	if (kind_at(tokens, at) != TOKEN_PP_OPEN)
		return give_up(expander, tokens, at, "expected '%(' before the macro's body");

	const uint32_t end = find_conditional_end(tokens, at);
	const char *name = tokens.items[name_at].text;

	if (end == tokens.count)
		return give_up(expander, tokens, at, "this macro's body is never closed with '%)'");

	if (!strcmp(name, "define") || is_taken(expander, name, tokens.items[name_at].at))
		return give_up(expander, tokens, name_at,
			       arena_printf(arena, "the macro '@%s' is defined already", name));
	macro->is_from_spile = location_is_from(tokens.items[name_at].at, SOURCE_SPILE);
	macro->body = token_range(tokens, at + 1, end);
	g_hash_table_insert(expander->own, (char *)name, macro);
	return end + 1;
}

static void expand(struct expander *expander, token_list tokens, const struct bindings *bindings,
		   token_list *out);

static uint32_t read_arguments(struct expander *expander, token_list tokens, uint32_t at,
			       const struct bindings *outer, struct bindings *bindings)
{
	uint32_t depth = 0;

	if (kind_at(tokens, at) != '(')
		return at;
	for (uint32_t start = ++at; at < tokens.count; at++) {
		const int kind = kind_at(tokens, at);

		if (!depth && (kind == ',' || kind == ')')) {
			token_list value = { 0 };

			expand(expander, token_range(tokens, start, at), outer, &value);
			LIST_APPEND(expander->compilation->arena, bindings->values, value);
			if (kind == ')')
				return at + 1;
			start = at + 1;
		} else {
			depth += (kind == '(' || kind == '[' || kind == '{') -
				 (depth && (kind == ')' || kind == ']' || kind == '}'));
		}
	}
	return give_up(expander, tokens, at, "a macro's arguments are never closed with ')'");
}

static uint32_t expand_use(struct expander *expander, struct macro *macro, token_list tokens,
			   uint32_t at, const struct bindings *outer, token_list *out)
{
	struct arena *arena = expander->compilation->arena;
	const char *name = tokens.items[at].text;
	struct bindings bindings = { .macro = macro };
	uint32_t end = at + 1;

	if (macro->expanding)
		return give_up(expander, tokens, at,
			       arena_printf(arena, "the macro '%s' uses itself", name));
	if (macro->parameters.count)
		end = read_arguments(expander, tokens, end, outer, &bindings);
	if (bindings.values.count != macro->parameters.count)
		return give_up(expander, tokens, at,
			       arena_printf(arena, "the macro '%s' takes %u arguments, not %u",
					    name, macro->parameters.count, bindings.values.count));
	macro->expanding = true;
	expand(expander, macro->body, &bindings, out);
	macro->expanding = false;
	return end;
}

/* Only in Spile's own files, so that a script is free to call a macro anything. */
static bool is_shared_enumerator(const struct token *token)
{
	return token->kind == TOKEN_AT_NAME && g_str_has_prefix(token->text, "@SPILE_") &&
	       location_is_from(token->at, SOURCE_SPILE);
}

static struct token expand_enumerator(struct arena *arena, struct token token)
{
	struct shared_enumerator enumerator;

	if (shared_enumerator_find(token.text + 1, &enumerator)) {
		token.kind = TOKEN_NUMBER;
		token.number = enumerator.value;
	} else {
		token.kind = TOKEN_INVALID;
		token.text = arena_printf(arena, "intrinsics.def has no enumerator '%s'",
					  token.text + 1);
	}
	return token;
}

static const token_list *find_binding(const struct bindings *bindings, const char *name)
{
	for (uint32_t i = 0; bindings && i < bindings->values.count; i++)
		if (!strcmp(bindings->macro->parameters.items[i], name))
			return &bindings->values.items[i];
	return NULL;
}

static void expand(struct expander *expander, token_list tokens, const struct bindings *bindings,
		   token_list *out)
{
	struct arena *arena = expander->compilation->arena;

	expander->depth++;
	for (uint32_t at = 0; at < tokens.count && !expander->failed;) {
		const struct token *token = &tokens.items[at];
		const char *name = token->kind == TOKEN_AT_NAME ? token->text + 1 : NULL;
		const token_list *value = name ? find_binding(bindings, name) : NULL;
		struct macro *macro = name && !value ? find_macro(expander, name, token->at) : NULL;

		if (expander->depth > 1)
			expander->work += 1 + (value ? value->count : 0);
		if (expander->depth > DEEPEST_EXPANSION || expander->work > MOST_EXPANSION_STEPS) {
			give_up(expander, tokens, at,
				"macros may nest 200 deep and take 2000000 steps to expand, and these go further");
		} else if (is_define(token)) {
			at = bindings ? give_up(expander, tokens, at,
						"a macro cannot define another") :
					read_definition(expander, tokens, at);
		} else if (is_shared_enumerator(token)) {
			LIST_APPEND(arena, *out, expand_enumerator(arena, tokens.items[at++]));
		} else if (value) {
			LIST_FOR_EACH(bound, *value)
				LIST_APPEND(arena, *out, bound);
			at++;
		} else if (macro) {
			at = expand_use(expander, macro, tokens, at, bindings, out);
		} else {
			LIST_APPEND(arena, *out, tokens.items[at++]);
		}
		expander->failed =
			expander->failed || !tokens_are_within_limit(expander->compilation, *out);
	}
	expander->depth--;
}

token_list expand_macros(struct compilation *compilation, const struct macro_library *library,
			 token_list tokens)
{
	g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
	struct expander expander = { .compilation = compilation, .library = library, .own = own };
	token_list out = { 0 };

	if (!tokens_include(tokens, TOKEN_AT_NAME))
		return tokens;
	expand(&expander, tokens, NULL, &out);
	return expander.failed ? (token_list){ 0 } : out;
}

struct macro_library *macro_library_create(struct compilation *compilation)
{
	struct macro_library *library = ARENA_NEW(compilation->arena, struct macro_library);

	*library = (struct macro_library){ compilation, g_hash_table_new(g_str_hash, g_str_equal),
					   g_hash_table_new(g_str_hash, g_str_equal),
					   g_hash_table_new(g_str_hash, g_str_equal) };
	return library;
}

void macro_library_destroy(struct macro_library *library)
{
	g_hash_table_unref(library->of_spile);
	g_hash_table_unref(library->of_libraries);
	g_hash_table_unref(library->unread);
}

void macro_library_add_lazily(const struct macro_library *library, const struct source *source)
{
	static const char start[] = "\n@define ";

	for (const char *at = source->text; (at = strstr(at, start));) {
		at += strlen(start);
		g_hash_table_insert(
			library->unread,
			arena_strndup(library->compilation->arena, at, strcspn(at, " (")),
			(void *)source);
	}
}

void macro_library_add(const struct macro_library *library, token_list tokens)
{
	const bool is_from_spile =
		tokens.count && location_is_from(tokens.items[0].at, SOURCE_SPILE);
	struct expander expander = { .compilation = library->compilation,
				     .library = library,
				     .own = is_from_spile ? library->of_spile :
							    library->of_libraries };

	tokens = choose_conditionals(library->compilation,
				     paste_arguments(library->compilation, tokens));
	for (uint32_t at = 0; at < tokens.count;)
		at = is_define(&tokens.items[at]) ?
			     read_definition(&expander, tokens, at) :
			     give_up(&expander, tokens, at, "a .stpm file can hold only @define");
}
