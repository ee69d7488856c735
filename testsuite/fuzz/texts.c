// SPDX-License-Identifier: GPL-2.0-or-later
/* The targets whose input is text. */
#include "runtime/user/stream/metadata.h"
#include "testsuite/fuzz/targets.h"
#include "translator/driver/pipeline.h"
#include "translator/regex/regex.h"

#include <string.h>

static char *text_of(const uint8_t *data, size_t size)
{
	return g_strndup(size ? (const char *)data : "", size);
}

/* Runs passes 1 to 3 on the input. A script that could make them run a compiler or scan a kernel
 * is only parsed. */
void fuzz_script(const uint8_t *data, size_t size)
{
	g_autofree char *text = text_of(data, size);
	const bool is_costly = g_regex_match_simple(
		"@cast|@var|process *[.(]|kernel *\\.|module *\\(|kprobe", text, G_REGEX_RAW, 0);
	char *argv[] = { "spile", "-r", "6.1", "-g",   is_costly ? "-p1" : "-p3",
			 "-e",	  text, "1",   "word", NULL };
	struct options options;

	optind = 0;
	if (options_parse(&options, G_N_ELEMENTS(argv) - 1, argv, NULL)) {
		g_autoptr(GError) error = NULL;

		run_pipeline(&options, &error);
	}
	options_deinit(&options);
}

/* The input is a number to print and the size of the buffer, followed by the format. */
void fuzz_format(const uint8_t *data, size_t size)
{
	int64_t value;

	if (size <= sizeof(value))
		return;
	memcpy(&value, data, sizeof(value));

	const size_t room = data[sizeof(value)];
	g_autofree char *format = text_of(data + sizeof(value) + 1, size - sizeof(value) - 1);
	g_autofree char *out = g_malloc(room + 1);
	struct spile_format_piece piece;

	for (const char *rest = format; *rest && (rest = spile_format_next(rest, &piece));) {
		struct spile_writer writer = { out + 1, out + 1 + room, false };
		struct spile_conversion conversion = piece.conversion;

		if (piece.text)
			continue;
		if (conversion.width == SPILE_FORMAT_FROM_ARGUMENT)
			conversion.width = spile_format_clamp(value);
		if (conversion.precision == SPILE_FORMAT_FROM_ARGUMENT)
			conversion.precision = spile_format_clamp(value >> 32);
		if (spile_conversion_formats_bytes(conversion))
			spile_format_bytes(&writer, conversion, (const char *)data, (uint32_t)size);
		else
			spile_format_number(&writer, conversion, value);
		g_assert_true(writer.at <= writer.end);
	}
}

/* The input is a pattern, a newline and a text. Both of the matchers must give one answer. */
void fuzz_regex(const uint8_t *data, size_t size)
{
	g_autofree char *pattern = text_of(data, size);
	char *rest = pattern;
	struct arena *arena = arena_create();
	g_autoptr(GError) error = NULL;
	const struct regex *regex = regex_compile(arena, strsep(&rest, "\n"), &error);

	if (regex) {
		g_autofree void *scratch = g_malloc(spile_regex_scratch_size(&regex->tables));
		const char *text = rest ?: "";
		struct spile_span span = { 0 };
		const bool found = spile_regex_find(
			&regex->tables, text, regex->tables.group_count - 1, scratch, NULL, &span);

		g_assert_true(found == spile_regex_matches(&regex->tables, text, scratch));
		g_assert_true(!found || (span.from <= span.to && span.to <= strlen(text)));
	}
	arena_destroy(arena);
}

void fuzz_metadata(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) section = g_bytes_new(data, size);
	g_autoptr(GError) error = NULL;
	struct arena *arena = arena_create();
	struct metadata metadata;

	g_assert_true(metadata_parse(arena, section, &metadata, &error) ? metadata.release != NULL :
									  error != NULL);
	arena_destroy(arena);
}
