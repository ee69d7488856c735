// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/diagnostics/diagnostics.h"

#include "lib/base/text.h"

#include <stdio.h>
#include <string.h>

enum {
	MOST_PRINTED = 25,
	MOST_WITH_HINTS = 100,
	/* Of a very long line, only this many bytes on each side of the place are shown. */
	EXCERPT_REACH = 120,
};

void diagnostics_init(struct diagnostics *diagnostics, struct arena *arena)
{
	*diagnostics = (struct diagnostics){
		.arena = arena,
		.seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
}

void diagnostics_deinit(struct diagnostics *diagnostics)
{
	g_hash_table_unref(diagnostics->seen);
}

static bool is_error(enum diagnostic_kind kind)
{
	return kind != DIAGNOSTIC_WARNING && kind != DIAGNOSTIC_NOTE;
}

struct diagnostic *diagnose(struct diagnostics *diagnostics, enum diagnostic_kind kind,
			    struct location at, const char *format, ...)
{
	struct diagnostic *diagnostic = ARENA_NEW(diagnostics->arena, struct diagnostic);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	diagnostic->kind = kind;
	diagnostic->at = at;
	diagnostic->message = arena_strdup(diagnostics->arena, message);
	if (!diagnostics->deferred)
		diagnostics_add(diagnostics, diagnostic);
	else if (!*diagnostics->deferred && is_error(kind))
		*diagnostics->deferred = diagnostic;
	return diagnostic;
}

void diagnostics_add(struct diagnostics *diagnostics, struct diagnostic *diagnostic)
{
	const bool is_warning = diagnostic->kind == DIAGNOSTIC_WARNING;

	if ((is_warning && diagnostics->hide_warnings) ||
	    !g_hash_table_add(diagnostics->seen,
			      g_strdup_printf("%p:%u:%s", (const void *)diagnostic->at.source,
					      diagnostic->at.offset, diagnostic->message)))
		return;
	LIST_APPEND(diagnostics->arena, diagnostics->pending, diagnostic);
	diagnostics->error_count += is_error(diagnostic->kind);
	diagnostics->warning_count += is_warning;
}

bool diagnostics_want_hints(const struct diagnostics *diagnostics)
{
	return diagnostics->pending.count <= MOST_WITH_HINTS;
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

/* Appends the source line, and under it a caret at the location. */
static void append_excerpt(GString *out, struct location at)
{
	const char *place = at.source->text + at.offset;
	const char *source_end = at.source->text + at.source->length;
	const char *start = location_line_start(at);
	const char *end = memchr(place, '\n', (size_t)(source_end - place)) ?: source_end;

	if (end > place && end[-1] == '\r')
		end--;
	start = place - MIN(place - start, EXCERPT_REACH);
	end = place + MIN(end - place, EXCERPT_REACH);
	while (start < place && !starts_character(*start))
		start++;
	while (end > place && end < source_end && !starts_character(*end))
		end--;

	g_string_append_printf(out, "%5u | ", at.line);
	/* One "?" stands for a character that cannot be shown, which keeps the caret aligned. */
	for (const char *byte = start; byte < end;) {
		const size_t size = text_inert_size(byte, (size_t)(end - byte));

		if (size)
			g_string_append_len(out, byte, (gssize)size);
		else if (starts_character(*byte))
			g_string_append_c(out, *byte == '\t' ? '\t' : '?');
		byte += size ?: 1;
	}
	g_string_append(out, "\n      | ");
	for (const char *byte = start; byte < place; byte++)
		if (starts_character(*byte))
			g_string_append_c(out, *byte == '\t' ? '\t' : ' ');
	g_string_append_c(out, '^');
	for (const char *byte = place + 1; byte < end && byte < place + at.length; byte++)
		if (starts_character(*byte))
			g_string_append_c(out, '~');
	g_string_append_c(out, '\n');
}

static void append_message(GString *out, struct location at, const char *label, const char *message)
{
	g_autofree char *place = at.source ? location_describe(at) : g_strdup(g_get_prgname());

	g_string_append_printf(out, "%s: %s: %s\n", place, label, message);
	if (at.source)
		append_excerpt(out, at);
}

/* The user's own files come first, each from top to bottom. */
static int compare_places(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct location a = (*(struct diagnostic *const *)left)->at;
	const struct location b = (*(struct diagnostic *const *)right)->at;

	if (!a.source || !b.source)
		return !a.source - !b.source;
	if (a.source->origin != b.source->origin)
		return (int)a.source->origin - (int)b.source->origin;
	return strcmp(a.source->name, b.source->name) ?:
							(a.offset > b.offset) - (a.offset < b.offset);
}

void diagnostics_flush(struct diagnostics *diagnostics)
{
	static const char *const labels[] = {
		[DIAGNOSTIC_PARSE_ERROR] = "parse error",
		[DIAGNOSTIC_SEMANTIC_ERROR] = "semantic error",
		[DIAGNOSTIC_C_ERROR] = "C error",
		[DIAGNOSTIC_WARNING] = "warning",
		[DIAGNOSTIC_NOTE] = "note",
	};
	g_autoptr(GString) out = g_string_new(NULL);
	/* Of errors and of the rest, so that warnings cannot crowd out errors. */
	uint32_t counts[2] = { 0, 0 };
	uint32_t left_out = 0;

	g_qsort_with_data(diagnostics->pending.items, (int)diagnostics->pending.count,
			  LIST_ITEM_SIZE(diagnostics->pending), compare_places, NULL);
	LIST_FOR_EACH(diagnostic, diagnostics->pending) {
		if (++counts[is_error(diagnostic->kind)] > MOST_PRINTED) {
			left_out++;
			continue;
		}
		append_message(out, diagnostic->at, labels[diagnostic->kind], diagnostic->message);
		if (diagnostic->hint)
			g_string_append_printf(out, "      = %s\n", diagnostic->hint);
		if (diagnostic->related_message && diagnostic->related_at.source)
			append_message(out, diagnostic->related_at, "note",
				       diagnostic->related_message);
	}
	if (left_out)
		g_string_append_printf(out, "%s: %u more not shown\n", g_get_prgname(), left_out);

	/* A message can quote the names in a traced program's file. */
	g_autofree char *printable = text_printable_lines(out->str);

	fputs(printable, stderr);
	diagnostics->pending.count = 0;
}
