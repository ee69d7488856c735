// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/compiler_errors.h"

#include <string.h>

/* The compiler counts columns in bytes, from 1. */
static struct location locate(const struct source *source, uint64_t line, uint64_t column)
{
	struct location at = { .source = source, .line = 1, .length = 1 };

	for (const char *end; at.line < line && (end = strchr(source->text + at.offset, '\n'));
	     at.line++)
		at.offset = (uint32_t)(end + 1 - source->text);
	at.offset += (uint32_t)MIN(column - !!column, strcspn(source->text + at.offset, "\n"));
	return at;
}

/* Returns advice if the compiler's message is about a name that SystemTap supplies, or NULL. */
static const char *hint_for(struct arena *arena, const char *message)
{
	static const struct {
		const char *names, *hint;
	} kinds[] = {
		{ "STAP_GLOBAL_GET_(\\w+)",
		  "to read that global, put /* pragma:read:\\1 */ in the C" },
		{ "STAP_GLOBAL_SET_(\\w+)",
		  "to write that global, put /* pragma:write:\\1 */ in the C" },
		{ "STAP_ARG_(\\w+)", "the C is not in a function with a parameter named '\\1'" },
		{ "((?:_stp|STP|STAP)_\\w+|session_state|(?:assert_)?is_myproc|[ku]_fetch_register)",
		  "not built yet in Spile: \\1, of SystemTap's runtime" },
		{ "struct context' has no member named '(\\w+)",
		  "not built yet in Spile: CONTEXT->\\1" },
		{ "(\\w+)' in 'struct context", "not built yet in Spile: CONTEXT->\\1" },
	};

	if (!g_regex_match_simple("undeclared|implicit declaration|no member named", message,
				  G_REGEX_RAW, 0))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		/* The missing name is the first in quotes. A later one is the compiler's guess. */
		g_autofree char *pattern = g_strconcat("^[^']*'", kinds[i].names, "'", NULL);
		g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(regex, message, 0, &match)) {
			g_autofree char *hint =
				g_match_info_expand_references(match, kinds[i].hint, NULL);

			return arena_printf(arena, "%s", hint);
		}
	}
	return NULL;
}

/*
 * Reports a line of the form "file:line:column: error: message", if the file is one of the scripts.
 */
static bool report_in_script(struct compilation *compilation, const char *line, const char *message)
{
	LIST_FOR_EACH(source, compilation->sources) {
		if (!g_str_has_prefix(line, source->name) || line[strlen(source->name)] != ':' ||
		    !*source->name)
			continue;

		char *rest;
		const uint64_t number =
			g_ascii_strtoull(line + strlen(source->name) + 1, &rest, 10);
		const uint64_t column = *rest == ':' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;

		diagnose(&compilation->diagnostics, DIAGNOSTIC_C_ERROR,
			 locate(source, number, column), "%s", message)
			->hint = hint_for(compilation->arena, message);
		return true;
	}
	return false;
}

static void report_line(struct compilation *compilation, const char *line)
{
	const char *error = strstr(line, " error: "), *symbol = strstr(line, "ERROR: modpost: \"");

	if (symbol) {
		symbol = strchr(symbol, '"') + 1;
		diagnose(&compilation->diagnostics, DIAGNOSTIC_C_ERROR, (struct location){ 0 },
			 "the embedded C uses '%.*s', which the kernel does not export to modules",
			 (int)strcspn(symbol, "\""), symbol);
	} else if (error && !report_in_script(compilation, line, error + strlen(" error: "))) {
		diagnose(&compilation->diagnostics, DIAGNOSTIC_C_ERROR, (struct location){ 0 },
			 "%s", line);
	}
}

bool report_c_errors(struct compilation *compilation, const char *output)
{
	const uint32_t errors_before = compilation->diagnostics.error_count;
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);

	for (char **line = lines; *line; line++)
		report_line(compilation, *line);
	return compilation->diagnostics.error_count > errors_before;
}
