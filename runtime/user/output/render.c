// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/render.h"

#include "lib/base/text.h"
#include "runtime/common/histogram.h"
#include "runtime/user/output/stacks.h"
#include "runtime/user/report/collect.h"

#include <stdio.h>
#include <string.h>

enum {
	MOST_WARNINGS_REMEMBERED = 4096
};

/* Much of a format's own text is a single space or newline, which is not worth a call. */
static inline void render_literal(struct sink *sink, struct spile_writer *buffer,
				  const struct spile_format_piece *piece)
{
	if (piece->length == 1 && buffer->at < buffer->end)
		*buffer->at++ = *piece->text;
	else
		sink_write(sink, piece->text, piece->length);
}

static void render_conversion(struct sink *sink, struct spile_conversion conversion,
			      struct body_cursor *arguments)
{
	const size_t padding = (size_t)2 * SPILE_FORMAT_WIDEST;

	if (conversion.width == SPILE_FORMAT_FROM_ARGUMENT)
		conversion.width = spile_format_clamp(body_take_int64(arguments));
	if (conversion.precision == SPILE_FORMAT_FROM_ARGUMENT)
		conversion.precision = spile_format_clamp(body_take_int64(arguments));
	if (!spile_conversion_formats_bytes(conversion)) {
		spile_format_number(sink_make_room(sink, padding), conversion,
				    body_take_int64(arguments));
		return;
	}

	const size_t length = body_take_uint32(arguments);
	const char *bytes = body_take_bytes(arguments, length);

	if (bytes)
		spile_format_bytes(sink_make_room(sink, 2 * length + padding), conversion, bytes,
				   (uint32_t)length);
}

/* The output so far is flushed first, since stdout and stderr may lead to one place. */
static void print_message(struct renderer *renderer, const char *label, const char *text,
			  const char *detail)
{
	g_autofree char *printable = text_printable_lines(text);

	sink_flush(renderer->sink, NULL);
	fprintf(stderr, "%s: %s%s%s", label, printable, g_str_has_suffix(text, "\n") ? "" : "\n",
		detail);
}

/* Each warning is shown once, until too many have been remembered. */
static void render_warning(struct renderer *renderer, const char *text)
{
	if (renderer->hide_warnings || g_hash_table_contains(renderer->warnings_shown, text))
		return;
	print_message(renderer, "WARNING", text, "");
	if (g_hash_table_size(renderer->warnings_shown) < MOST_WARNINGS_REMEMBERED)
		g_hash_table_add(renderer->warnings_shown, g_strdup(text));
}

static bool render_histogram(struct sink *sink, const char *bytes, size_t size)
{
	struct spile_histogram_table table = { 0 };

	memcpy(&table, bytes, MIN(size, sizeof(table)));
	if (size > sizeof(table) ||
	    size != sizeof(table.shape) + table.shape.bucket_count * sizeof(int64_t) ||
	    table.shape.bucket_count < (table.shape.step ? 3 : SPILE_MOST_BUCKETS) ||
	    table.shape.bar_width < 1)
		return false;
	spile_format_histogram(sink_make_room(sink, SPILE_LONGEST_TABLE), &table);
	return true;
}

/* For the channels whose items are one string. */
static bool render_special(struct renderer *renderer, enum spile_channel channel,
			   struct body_cursor *arguments)
{
	const size_t length = body_take_uint32(arguments);
	const char *bytes = body_take_bytes(arguments, length);

	if (!bytes)
		return false;
	if (channel == SPILE_CHANNEL_HISTOGRAM)
		return render_histogram(renderer->sink, bytes, length);

	g_autofree char *text = g_strndup(bytes, length);

	if (channel == SPILE_CHANNEL_WARNING) {
		render_warning(renderer, text);
		return true;
	}
	sink_flush(renderer->sink, NULL);
	if (channel == SPILE_CHANNEL_NEXT_FILE)
		sink_request_switch();
	else if (renderer->commands)
		system_commands_run(renderer->commands, text);
	return true;
}

static bool render_stack(struct renderer *renderer, struct body_cursor *body)
{
	struct stack_item item;

	return item_take_stack(body, &item) &&
	       print_stack(renderer->sink, renderer->definitions, &item);
}

static bool render_profile_item(struct renderer *renderer, struct body_cursor *body)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct profile_item item;

	if (!item_take_profile(body, &item) ||
	    !profiles_collect(renderer->profiles, renderer->definitions, &item, text,
			      sink_is_standard_output(renderer->sink)))
		return false;
	sink_write(renderer->sink, text->str, text->len);
	return true;
}

/* Quotes a word that is empty, or that has a space, a quote or a backslash. */
static void render_word(struct sink *sink, const char *word, size_t length)
{
	g_autofree char *copy = g_strndup(word, length);
	const bool is_quoted = !length || strpbrk(copy, " \"'\\");

	sink_write(sink, "\"", is_quoted);
	for (const char *at = copy; *at;) {
		const size_t plain = strcspn(at, "\"\\");

		spile_write_printable(sink_make_room(sink, 4 * plain), at, (uint32_t)plain);
		at += plain;
		if (*at)
			spile_write_escaped(sink_make_room(sink, 2), (uint8_t)*at++);
	}
	sink_write(sink, "\"", is_quoted);
}

static bool render_words(struct sink *sink, struct body_cursor *body)
{
	static const char cut_mark[] = " [cut]";
	struct words_item item;

	if (!item_take_words(body, &item))
		return false;
	for (size_t at = 0, length; at < item.header.size; at += length + 1) {
		length = strnlen(item.words + at, item.header.size - at);
		sink_write(sink, " ", at > 0);
		render_word(sink, item.words + at, length);
	}
	sink_write(sink, cut_mark, item.header.is_cut ? strlen(cut_mark) : 0);
	return true;
}

static bool render_timed(const struct renderer *renderer, struct body_cursor *body)
{
	struct timed_item item;

	return item_take_timed(body, &item) &&
	       (!renderer->timeline || timeline_take(renderer->timeline, &item));
}

/* For the items that have none of the script's formats. */
static bool render_built_in(struct renderer *renderer, uint32_t format, struct body_cursor *body)
{
	if (format == SPILE_STACK_FORMAT)
		return render_stack(renderer, body);
	if (format == SPILE_PROFILE_FORMAT)
		return render_profile_item(renderer, body);
	return format == SPILE_WORDS_FORMAT && render_words(renderer->sink, body);
}

static bool render_item(struct renderer *renderer, uint32_t number, struct body_cursor *body)
{
	if (body->overran)
		return false;
	if (number >= renderer->metadata.formats.count)
		return render_built_in(renderer, number, body);

	const struct item_format *format = &renderer->metadata.formats.items[number];

	if (format->channel != SPILE_CHANNEL_OUTPUT)
		return render_special(renderer, format->channel, body);

	struct spile_writer *buffer = sink_make_room(renderer->sink, 0);

	LIST_FOR_EACH(piece, format->pieces) {
		if (piece.text)
			render_literal(renderer->sink, buffer, &piece);
		else
			render_conversion(renderer->sink, piece.conversion, body);
	}
	return !body->overran;
}

static bool render_error(struct renderer *renderer, struct body_cursor body)
{
	const struct metadata *metadata = &renderer->metadata;
	struct spile_error_record error;

	if (!body_take(&body, &error, sizeof(error)) || error.probe >= metadata->probes.count)
		return false;

	const bool has_site = error.site < metadata->sites.count;
	g_autofree char *message = g_strndup(body.at, body_left(&body));
	g_autofree char *place = g_strdup_printf("   %s%s in probe %s\n", has_site ? " at " : "",
						 has_site ? metadata->sites.items[error.site] : "",
						 metadata->probes.items[error.probe]);

	print_message(renderer, "ERROR", message, place);
	return true;
}

static G_GNUC_NO_INLINE bool render_record(struct renderer *renderer,
					   const struct spile_record *record)
{
	static const char cut_mark[] = "\n[spile: the rest of this probe hit's output was cut]\n";

	if (record->size < sizeof(*record) || record->size > SPILE_RECORD_LARGEST)
		return false;

	struct body_cursor body = body_of(record);
	bool is_valid = record->kind < SPILE_RECORD_ERROR, is_only_timed = true;

	if (record->kind == SPILE_RECORD_ERROR)
		return render_error(renderer, body);
	while (is_valid && body_left(&body)) {
		const uint32_t number = body_take_uint32(&body);

		is_only_timed &= number == SPILE_TIMED_FORMAT;
		is_valid = number == SPILE_TIMED_FORMAT ? render_timed(renderer, &body) :
							  render_item(renderer, number, &body);
	}
	if (is_valid && record->kind == SPILE_RECORD_CUT_ITEMS)
		sink_write(renderer->sink, cut_mark, strlen(cut_mark));
	if (!is_only_timed)
		definitions_end_event(renderer->definitions);
	return is_valid;
}

/* A run that only records has nothing to do with a timed event here, so that case is kept cheap. */
bool render_event(struct renderer *renderer, const struct spile_record *record)
{
	return (!renderer->timeline && record_as_lone_timed(record)) ||
	       render_record(renderer, record);
}
