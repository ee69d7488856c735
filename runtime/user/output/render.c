// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/render.h"

#include "lib/base/text.h"
#include "runtime/common/histogram.h"
#include "runtime/user/report/collect.h"

#include <stdio.h>
#include <string.h>

enum {
	MOST_WARNINGS_REMEMBERED = 4096
};

/* Once a read runs past the end, `overran` is set and reads give zeros. */
struct item_cursor {
	const char *at, *end;
	bool overran;
};

static const char *take_bytes(struct item_cursor *cursor, size_t size)
{
	if ((size_t)(cursor->end - cursor->at) < size) {
		cursor->overran = true;
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

static inline int64_t take_number(struct item_cursor *cursor, size_t size)
{
	const char *bytes = take_bytes(cursor, size);
	int64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

void renderer_init(struct renderer *renderer, const struct metadata *metadata, struct sink *sink,
		   struct symbolizer *symbolizer, bool hide_warnings)
{
	*renderer = (struct renderer){
		.metadata = metadata,
		.sink = sink,
		.symbolizer = symbolizer,
		.hide_warnings = hide_warnings,
		.warnings_shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.system_commands = system_commands_create(),
		.profiles = profiles_create(),
	};
}

void renderer_deinit(struct renderer *renderer)
{
	system_commands_finish(renderer->system_commands);
	profiles_destroy(renderer->profiles);
	g_hash_table_unref(renderer->warnings_shown);
}

static void render_conversion(struct sink *sink, struct spile_conversion conversion,
			      struct item_cursor *arguments)
{
	const size_t padding = (size_t)2 * SPILE_FORMAT_WIDEST;

	if (conversion.width == SPILE_FORMAT_FROM_ARGUMENT)
		conversion.width = spile_format_clamp(take_number(arguments, sizeof(int64_t)));
	if (conversion.precision == SPILE_FORMAT_FROM_ARGUMENT)
		conversion.precision = spile_format_clamp(take_number(arguments, sizeof(int64_t)));
	if (!spile_conversion_formats_bytes(conversion)) {
		spile_format_number(sink_make_room(sink, padding), conversion,
				    take_number(arguments, sizeof(int64_t)));
		return;
	}

	const size_t length = (size_t)take_number(arguments, sizeof(uint32_t));
	const char *bytes = take_bytes(arguments, length);

	if (bytes)
		spile_format_bytes(sink_make_room(sink, 2 * length + padding), conversion, bytes,
				   (uint32_t)length);
}

/* The output so far goes first, for when both streams lead to one place. */
static void print_message(struct renderer *renderer, const char *label, const char *text,
			  const char *detail)
{
	g_autofree char *printable = text_printable_lines(text);

	sink_flush(renderer->sink, NULL);
	fprintf(stderr, "%s: %s%s%s", label, printable, g_str_has_suffix(text, "\n") ? "" : "\n",
		detail);
}

/* Each is shown once. */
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
			   struct item_cursor *arguments)
{
	const size_t length = (size_t)take_number(arguments, sizeof(uint32_t));
	const char *bytes = take_bytes(arguments, length);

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
	else
		system_commands_run(renderer->system_commands, text);
	return true;
}

/* Returns its frames, or NULL if it is not valid. */
static const char *take_stack(struct item_cursor *arguments, struct spile_stack_item *item)
{
	const char *header = take_bytes(arguments, sizeof(*item));

	if (!header)
		return NULL;
	memcpy(item, header, sizeof(*item));
	return item->style <= SPILE_STYLE_FOLDED && item->ending < SPILE_STACK_ENDINGS ?
		       take_bytes(arguments, item->count * sizeof(struct spile_frame)) :
		       NULL;
}

static bool render_stack(struct renderer *renderer, struct item_cursor *arguments)
{
	struct spile_stack_item item;
	const char *frames = take_stack(arguments, &item);

	if (frames)
		symbolizer_print(renderer->symbolizer, renderer->sink, item, frames);
	return frames;
}

static bool render_profile_event(struct renderer *renderer, struct item_cursor *arguments)
{
	const char *header = take_bytes(arguments, sizeof(struct spile_profile_item));
	struct profile_event event;

	if (!header)
		return false;
	memcpy(&event.item, header, sizeof(event.item));
	for (uint32_t i = 0; i < SPILE_PROFILE_TEXTS; i++) {
		event.texts[i] = take_bytes(arguments, event.item.text_sizes[i]);
		if (!event.texts[i] || !memchr(event.texts[i], '\0', event.item.text_sizes[i]))
			return false;
	}
	if (event.item.event < SPILE_PROFILE_EVENTS)
		profiles_collect(renderer->profiles, &event, renderer->symbolizer, renderer->sink);
	return event.item.event < SPILE_PROFILE_EVENTS;
}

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

static bool render_words(struct renderer *renderer, struct item_cursor *arguments)
{
	static const char cut_mark[] = " [cut]";
	const size_t size = (size_t)take_number(arguments, sizeof(uint32_t));
	const bool is_cut = take_number(arguments, sizeof(uint32_t));
	const char *words = take_bytes(arguments, size);

	for (size_t at = 0; words && at < size; at += strnlen(words + at, size - at) + 1) {
		sink_write(renderer->sink, " ", at > 0);
		render_word(renderer->sink, words + at, strnlen(words + at, size - at));
	}
	sink_write(renderer->sink, cut_mark, is_cut ? strlen(cut_mark) : 0);
	return words;
}

static bool render_items(struct renderer *renderer, struct item_cursor *items)
{
	while (items->at < items->end && !items->overran) {
		const int64_t number = take_number(items, sizeof(uint32_t));

		if ((number == SPILE_STACK_FORMAT && render_stack(renderer, items)) ||
		    (number == SPILE_PROFILE_FORMAT && render_profile_event(renderer, items)) ||
		    (number == SPILE_WORDS_FORMAT && render_words(renderer, items)))
			continue;
		if (number >= renderer->metadata->formats.count)
			return false;

		const struct item_format *format = &renderer->metadata->formats.items[number];

		if (format->channel != SPILE_CHANNEL_OUTPUT) {
			if (!render_special(renderer, format->channel, items))
				return false;
			continue;
		}
		LIST_FOR_EACH(piece, format->pieces) {
			if (piece.text)
				sink_write(renderer->sink, piece.text, piece.length);
			else
				render_conversion(renderer->sink, piece.conversion, items);
		}
	}
	return !items->overran;
}

static bool render_error(struct renderer *renderer, struct item_cursor *body)
{
	const struct metadata *metadata = renderer->metadata;
	const struct spile_error_record *error = (const void *)take_bytes(body, sizeof(*error));

	if (!error || error->probe >= metadata->probes.count)
		return false;

	const bool has_site = error->site < metadata->sites.count;
	g_autofree char *message = g_strndup(body->at, (size_t)(body->end - body->at));
	g_autofree char *place = g_strdup_printf("   %s%s in probe %s\n", has_site ? " at " : "",
						 has_site ? metadata->sites.items[error->site] : "",
						 metadata->probes.items[error->probe]);

	print_message(renderer, "ERROR", message, place);
	return true;
}

bool render_record(struct renderer *renderer, const struct spile_record *record)
{
	static const char cut_mark[] = "\n[spile: the rest of this probe hit's output was cut]\n";
	struct item_cursor body = { (const char *)(record + 1), (const char *)record + record->size,
				    false };

	if (record->kind == SPILE_RECORD_ERROR)
		return render_error(renderer, &body);
	if (record->kind > SPILE_RECORD_ERROR || !render_items(renderer, &body))
		return false;
	if (record->kind == SPILE_RECORD_CUT_ITEMS)
		sink_write(renderer->sink, cut_mark, strlen(cut_mark));
	return true;
}
