// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives the bison parser, words its syntax errors, and recovers from them. */
#include "translator/syntax/parse.h"

#include "lib/base/suggest.h"
#include "translator/syntax/parser.h"

#include <string.h>

const struct token *parser_next_token(struct parser *parser)
{
	parser->next = MIN(parser->next + 1, parser->tokens.count);
	return &parser->tokens.items[parser->next - 1];
}

static const struct token *last_read(const struct parser *parser)
{
	return &parser->tokens.items[parser->next - 1];
}

void parser_report_depth(struct parser *parser)
{
	parse_error(parser->compilation, last_read(parser)->at,
		    "this is nested too deeply: the parser holds 10000 open symbols");
}

/* Words what the parser expected. Where many tokens would do, it names their class instead. */
static char *describe_expected(const char *const *expected)
{
	static const char *const worth_naming[] = { "')'", "']'", "','", "':'", "';'", NULL };
	const bool operator_would_do = g_strv_contains(expected, "'||'");
	GString *text = g_string_new(NULL);
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	if (g_strv_contains(expected, "a name") && g_strv_contains(expected, "'else'") &&
	    g_strv_contains(expected, "'limit'"))
		g_ptr_array_add(names, "a name");
	else if (g_strv_contains(expected, "'while'"))
		g_ptr_array_add(names, g_strv_contains(expected, "'}'") ? "a statement or '}'" :
									  "a statement");
	else if (g_strv_contains(expected, "a $variable"))
		g_ptr_array_add(names, "an expression");
	else if (g_strv_contains(expected, "'probe'"))
		g_ptr_array_add(names, "'probe', 'global', 'private', 'function' or '%{'");
	else if (g_strv_contains(expected, "'{'") && g_strv_contains(expected, "','"))
		g_ptr_array_add(names, "'{' or more of the probe point");
	else
		for (const char *const *name = expected; *name; name++)
			if (!operator_would_do || g_strv_contains(worth_naming, *name))
				g_ptr_array_add(names, (char *)*name);
	for (guint i = 0; i < names->len; i++)
		g_string_append_printf(text, "%s%s",
				       !i		  ? "" :
				       i + 1 < names->len ? ", " :
							    " or ",
				       (char *)names->pdata[i]);
	return g_string_free(text, FALSE);
}

static const char *describe_token(struct arena *arena, const struct token *token)
{
	if (token->kind == TOKEN_END)
		return "the end of the script";
	if (token->kind == TOKEN_STRING)
		return "a string";
	return arena_printf(arena, "'%s'", token->kind == TOKEN_EMBEDDED ? "%{" : token->text);
}

static const struct token *find_unclosed_brace(const struct parser *parser)
{
	uint32_t closed = 0;

	for (uint32_t i = parser->next - 1; i--;) {
		const struct token *token = &parser->tokens.items[i];

		if (token->kind == '{' && !closed--)
			return token;
		closed += token->kind == '}';
	}
	return NULL;
}

static bool starts_definition(const struct parser *parser, uint32_t index)
{
	const int kind = parser->tokens.items[index].kind;
	const int before = index ? parser->tokens.items[index - 1].kind : 0;

	return (kind == TOKEN_PROBE || kind == TOKEN_GLOBAL || kind == TOKEN_FUNCTION ||
		kind == TOKEN_PRIVATE) &&
	       before != '.' && before != TOKEN_ARROW &&
	       parser->tokens.items[index + 1].kind != '(';
}

void parser_report_unexpected(struct parser *parser, const char *const *expected)
{
	struct compilation *compilation = parser->compilation;
	const struct token *token = last_read(parser);

	if (token->kind == TOKEN_INVALID) {
		parse_error(compilation, token->at, "%s", token->text);
		return;
	}

	g_autofree char *wanted = describe_expected(expected);
	struct diagnostic *error = parse_error(compilation, token->at, "expected %s, found %s",
					       wanted, describe_token(compilation->arena, token));

	if (token->kind == TOKEN_IDENTIFIER) {
		struct suggestion suggestion = { .wanted = token->text };

		for (const char *const *name = expected; *name; name++)
			if (**name == '\'')
				suggestion_offer(&suggestion,
						 arena_strndup(compilation->arena, *name + 1,
							       strlen(*name) - 2));
		error->hint = suggestion_hint(&suggestion, compilation->arena);
	}
	if (token->kind == TOKEN_END || starts_definition(parser, parser->next - 1)) {
		const struct token *brace = find_unclosed_brace(parser);

		if (brace) {
			error->related_at = brace->at;
			error->related_message = "this '{' is still open";
		}
	}
}

static struct token end_of_file(const struct source *source, token_list tokens)
{
	struct location at = { .source = source, .line = 1 };

	if (tokens.count) {
		at = tokens.items[tokens.count - 1].at;
		for (; at.length; at.length--)
			at.line += at.source->text[at.offset++] == '\n';
	}
	return (struct token){ .kind = TOKEN_END, .at = at, .text = "" };
}

struct script_file *parse_tokens(struct compilation *compilation, const struct source *source,
				 token_list tokens)
{
	const uint32_t errors_before = compilation->diagnostics.error_count;
	struct parser parser = { compilation, ARENA_NEW(compilation->arena, struct script_file),
				 tokens, 0 };

	parser.file->source = source;
	LIST_APPEND(compilation->arena, parser.tokens, end_of_file(source, tokens));
	/* After a mistake, parsing starts afresh at the next definition. */
	for (uint32_t start = 0; script_parser_parse(&parser); parser.next = start) {
		start = MAX(start + 1, parser.next - 1);
		while (start < tokens.count && !starts_definition(&parser, start))
			start++;
		if (start >= tokens.count)
			break;
	}
	if (compilation->diagnostics.error_count == errors_before)
		check_syntax(compilation, parser.file);
	return parser.file;
}

struct stmt *parse_generated(struct compilation *compilation, const char *statements)
{
	const char *text = arena_printf(compilation->arena, "probe generated { %s }", statements);
	const struct source *source =
		compilation_add_text(compilation, "<generated>", text, SOURCE_SPILE);
	const struct script_file *file =
		parse_tokens(compilation, source, lex(compilation->arena, source));

	return file->probes.count ? file->probes.items[0]->body :
				    stmt_sequence(compilation->arena, NULL, NULL);
}
