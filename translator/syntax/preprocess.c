// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/preprocess.h"

#include "lib/cli/memory_limit.h"
#include "translator/driver/size_limits.h"
#include "translator/syntax/parser.h"

#include <inttypes.h>

static void paste_argument(struct compilation *compilation, struct token token, token_list *out)
{
	struct arena *arena = compilation->arena;
	const GPtrArray *arguments = compilation->options->script_arguments;
	const uint64_t number = g_ascii_strtoull(token.text + 1, NULL, 10);

	if (number > arguments->len) {
		token.kind = TOKEN_INVALID;
		token.text =
			arena_printf(arena, "the script uses %s, but was given %u argument%s",
				     token.text, arguments->len, arguments->len == 1 ? "" : "s");
		LIST_APPEND(arena, *out, token);
		return;
	}

	const char *text =
		number ? arguments->pdata[number - 1] : arena_printf(arena, "%u", arguments->len);

	compilation->reads_argument[number] = true;
	if (token.text[0] == '@') {
		token.kind = TOKEN_STRING;
		token.text = text;
		LIST_APPEND(arena, *out, token);
		return;
	}

	const token_list pasted =
		lex(arena, compilation_add_text(compilation, "", text, SOURCE_USER));

	for (uint32_t i = 0; i < pasted.count; i++) {
		pasted.items[i].at = token.at;
		pasted.items[i].glued = i ? pasted.items[i].glued : token.glued;
		LIST_APPEND(arena, *out, pasted.items[i]);
	}
}

bool tokens_include(token_list tokens, int kind)
{
	for (uint32_t i = 0; i < tokens.count; i++)
		if (tokens.items[i].kind == kind)
			return true;
	return false;
}

bool tokens_are_within_limit(struct compilation *compilation, token_list tokens)
{
	const uint64_t most = memory_limit_scale(MOST_TOKENS);

	if (tokens.count > most)
		parse_error(compilation, tokens.items[most].at,
			    "a file may have %" PRIu64
			    " tokens, with its macros and arguments put in, and this one has more",
			    most)
			->hint = MEMORY_LIMIT_HINT;
	return tokens.count <= most;
}

token_list paste_arguments(struct compilation *compilation, token_list tokens)
{
	token_list out = { 0 };

	if (!tokens_are_within_limit(compilation, tokens))
		return out;
	if (!tokens_include(tokens, TOKEN_ARGUMENT))
		return tokens;
	LIST_FOR_EACH(token, tokens) {
		if (token.kind == TOKEN_ARGUMENT)
			paste_argument(compilation, token, &out);
		else
			LIST_APPEND(compilation->arena, out, token);
		if (!tokens_are_within_limit(compilation, out))
			return (token_list){ 0 };
	}
	return out;
}

uint32_t find_conditional_end(token_list tokens, uint32_t open)
{
	for (uint32_t depth = 0; open < tokens.count; open++) {
		depth += tokens.items[open].kind == TOKEN_PP_OPEN;
		if (tokens.items[open].kind == TOKEN_PP_CLOSE && !--depth)
			break;
	}
	return open;
}

/* Under --compatible, a script may use as a name a word that became a keyword later. */
static void demote_keywords(const struct options *options, token_list tokens)
{
	for (uint32_t i = 0; i < tokens.count && options_predate(options, "3.0"); i++)
		if (tokens.items[i].kind == TOKEN_PRIVATE &&
		    location_is_from(tokens.items[i].at, SOURCE_USER))
			tokens.items[i].kind = TOKEN_IDENTIFIER;
}

token_list preprocess(struct compilation *compilation, const struct macro_library *library,
		      token_list tokens)
{
	tokens = paste_arguments(compilation, tokens);
	demote_keywords(compilation->options, tokens);
	tokens = expand_macros(compilation, library, tokens);
	return choose_conditionals(compilation, tokens);
}
