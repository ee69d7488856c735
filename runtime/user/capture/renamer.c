// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Texts are numbered as they come, so each one that is added here moves all later ones up. Only
 * FILE and FRAME hold the numbers of texts, and those are rewritten. A record that is not valid is
 * passed on so that it stays invalid, since judging it is the next consumer's job.
 */
#include "runtime/user/capture/renamer.h"

#include "lib/base/failure.h"
#include "lib/base/text.h"
#include "lib/cli/memory_limit.h"
#include "runtime/common/image.h"
#include "runtime/user/stream/records.h"
#include "runtime/user/symbolize/recorded_names.h"

#define NO_SUCH_TEXT UINT32_MAX

enum {
	/* Once the texts and the added calls take this much, no more frames are improved. */
	MEMORY_SHARE_MB = 128,
	BYTES_PER_TEXT = 64,
};

struct renamer {
	struct stream_consumer next;
	struct recorded_names *names; /* NULL if no helper can be started */
	bool hides_warnings;
	struct arena *arena; /* holds the texts */
	uint64_t memory;

	/* These go by the numbers of the incoming stream, and stop growing when the memory is used.
	 */
	GPtrArray *texts, *files;
	GArray *text_numbers; /* each text's number in the outgoing stream */

	uint32_t texts_taken, texts_added;
	GHashTable *added; /* the outgoing number of each added text */
};

/* Files choose the texts, and collisions of g_str_hash() are easy to make. */
struct renamer *renamer_create(const struct stream_consumer *next, bool hides_warnings)
{
	g_autoptr(GError) error = NULL;
	struct recorded_names *names = recorded_names_create(hides_warnings, &error);
	const uint32_t none = STREAM_NONE;

	if (!names && !hides_warnings)
		notice("warning: no debug files are looked for: %s", error->message);

	struct arena *arena = arena_create();
	struct renamer renamer = { *next,
				   names,
				   hides_warnings,
				   arena,
				   .texts = g_ptr_array_new(),
				   .files = g_ptr_array_new(),
				   .text_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
				   .added = g_hash_table_new(text_hash, g_str_equal) };

	g_ptr_array_add(renamer.texts, NULL);
	g_ptr_array_add(renamer.files, NULL);
	g_array_append_val(renamer.text_numbers, none);
	return arena_copy(arena, &renamer, sizeof(renamer));
}

void renamer_destroy(struct renamer *renamer)
{
	g_clear_pointer(&renamer->names, recorded_names_destroy);
	g_ptr_array_unref(renamer->texts);
	g_ptr_array_unref(renamer->files);
	g_array_unref(renamer->text_numbers);
	g_hash_table_unref(renamer->added);
	arena_destroy(renamer->arena);
}

static bool has_memory(const struct renamer *renamer)
{
	return renamer->memory < memory_limit_scale(MEMORY_SHARE_MB) << 20;
}

static void use_memory(struct renamer *renamer, size_t size)
{
	const bool had_memory = has_memory(renamer);

	renamer->memory += size;
	if (had_memory && !has_memory(renamer) && !renamer->hides_warnings)
		notice("warning: the capture has too many names for all to be looked up again; " MEMORY_LIMIT_HINT);
}

static void note_text(struct renamer *renamer, struct body_cursor body)
{
	const uint32_t number = ++renamer->texts_taken + renamer->texts_added;
	const size_t length = MIN(body_left(&body), SPILE_PATH_ROOM);

	if (!has_memory(renamer))
		return;
	g_ptr_array_add(renamer->texts, arena_strndup(renamer->arena, body.at, length));
	g_array_append_val(renamer->text_numbers, number);
	use_memory(renamer, length + BYTES_PER_TEXT);
}

static void note_run(struct renamer *renamer, struct body_cursor body)
{
	for (const char *end; (end = memchr(body.at, '\0', body_left(&body))); body.at = end + 1)
		if (g_str_has_prefix(body.at, STREAM_KEY_KERNEL) && end - body.at < SPILE_PATH_ROOM)
			recorded_names_set_release(renamer->names,
						   body.at + strlen(STREAM_KEY_KERNEL));
}

static const char *text_of(const struct renamer *renamer, uint32_t number)
{
	return number < renamer->texts->len ? renamer->texts->pdata[number] : NULL;
}

/* No text is added after one that was not kept, so all of those have moved by the same amount. */
static uint32_t renumbered(const struct renamer *renamer, uint32_t number)
{
	if (number < renamer->text_numbers->len)
		return g_array_index(renamer->text_numbers, uint32_t, number);
	return number <= renamer->texts_taken ? number + renamer->texts_added : NO_SUCH_TEXT;
}

/* Gives a text's outgoing number, and defines the text if it is new. */
static uint32_t add_text(struct renamer *renamer, const char *text)
{
	uint32_t number =
		text ? GPOINTER_TO_UINT(g_hash_table_lookup(renamer->added, text)) : STREAM_NONE;

	if (number || !text)
		return number;
	if (!stream_send(&renamer->next, STREAM_TEXT, text, strlen(text), NULL, 0))
		return NO_SUCH_TEXT;
	number = renamer->texts_taken + ++renamer->texts_added;
	g_hash_table_insert(renamer->added, arena_strdup(renamer->arena, text),
			    GUINT_TO_POINTER(number));
	/* The next consumer keeps a copy too. */
	use_memory(renamer, 2 * (strlen(text) + BYTES_PER_TEXT));
	return number;
}

static bool take_file(struct renamer *renamer, struct stream_file file, struct body_cursor rest)
{
	if (has_memory(renamer)) {
		g_ptr_array_add(renamer->files,
				recorded_names_add(renamer->names, text_of(renamer, file.path),
						   text_of(renamer, file.build_id)));
		use_memory(renamer, 2 * sizeof(void *));
	}
	file.path = renumbered(renamer, file.path);
	file.build_id = renumbered(renamer, file.build_id);
	return stream_send(&renamer->next, STREAM_FILE, &file, sizeof(file), rest.at,
			   body_left(&rest));
}

/* How many functions and sources the calls name. */
static uint32_t count_known(const struct stream_call *calls, size_t count)
{
	uint32_t known = 0;

	for (size_t i = 0; i < count; i++)
		known += !!calls[i].function + !!calls[i].source;
	return known;
}

static uint32_t count_found(source_list sources)
{
	uint32_t found = 0;

	LIST_FOR_EACH(place, sources)
		found += !!place.function + !!place.file;
	return found;
}

/* Calls can lack their names alone, as when a file of dwz's was missing. */
static struct recorded_name look_up(struct renamer *renamer, const struct stream_frame *frame,
				    const struct stream_call *calls, size_t count)
{
	const uint32_t kind = spile_frame_kind(frame->key.frame);
	const bool lacks_lines = frame->key.detail == STREAM_LINES &&
				 (!count || count_known(calls, count) < 2 * count);
	const bool can_improve =
		kind == SPILE_FRAME_IN_IMAGE ?
			!frame->function || lacks_lines :
			kind == SPILE_FRAME_IN_KERNEL && frame->function && lacks_lines;
	struct recorded_file *file =
		frame->file < renamer->files->len ? renamer->files->pdata[frame->file] : NULL;

	return can_improve && file && has_memory(renamer) ?
		       recorded_names_look_up(renamer->names, file, frame,
					      text_of(renamer, frame->function)) :
		       (struct recorded_name){ 0 };
}

static bool send_with_sources(struct renamer *renamer, const struct stream_frame *frame,
			      source_list sources)
{
	g_autofree struct stream_call *calls = g_new(struct stream_call, sources.count);

	for (uint32_t i = 0; i < sources.count; i++) {
		calls[i].function = add_text(renamer, sources.items[i].function);
		calls[i].source = add_text(renamer, sources.items[i].file);
		calls[i].line = sources.items[i].line;
	}
	use_memory(renamer, (sources.count - 1) * sizeof(struct spile_frame_name));
	return stream_send(&renamer->next, STREAM_FRAME, frame, sizeof(*frame), calls,
			   sources.count * sizeof(*calls));
}

/* A frame that gains lines takes the debug file's name for its function too, as a live run would
 * have. */
static bool take_frame(struct renamer *renamer, struct stream_frame frame, struct body_cursor rest)
{
	const size_t count = body_left(&rest) / sizeof(struct stream_call);
	g_autofree struct stream_call *calls = g_memdup2(rest.at, body_left(&rest));
	const struct recorded_name found = body_left(&rest) % sizeof(*calls) ?
						   (struct recorded_name){ 0 } :
						   look_up(renamer, &frame, calls, count);
	const bool gains_lines = count_found(found.sources) > count_known(calls, count);

	frame.function = renumbered(renamer, frame.function);
	if (found.function && (!frame.function || gains_lines)) {
		frame.function = add_text(renamer, found.function);
		frame.offset = found.offset;
		frame.size = found.size;
		frame.start = 0;
	}
	if (gains_lines)
		return send_with_sources(renamer, &frame, found.sources);
	for (size_t i = 0; i < count; i++) {
		calls[i].function = renumbered(renamer, calls[i].function);
		calls[i].source = renumbered(renamer, calls[i].source);
	}
	return stream_send(&renamer->next, STREAM_FRAME, &frame, sizeof(frame), calls,
			   body_left(&rest));
}

static __attribute__((noinline)) bool take_definition(struct renamer *renamer,
						      const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct stream_file file;
	struct stream_frame frame;

	if (record->kind == STREAM_TEXT)
		note_text(renamer, body);
	else if (record->kind == STREAM_RUN)
		note_run(renamer, body);
	else if (record->kind == STREAM_FILE && body_take(&body, &file, sizeof(file)))
		return take_file(renamer, file, body);
	else if (record->kind == STREAM_FRAME && body_take(&body, &frame, sizeof(frame)))
		return take_frame(renamer, frame, body);
	return renamer->next.take(renamer->next.data, record);
}

static bool take(void *data, const struct spile_record *record)
{
	struct renamer *renamer = data;

	return record->kind >= STREAM_TEXT && record->size >= sizeof(*record) ?
		       take_definition(renamer, record) :
		       renamer->next.take(renamer->next.data, record);
}

static bool flush(void *data)
{
	const struct renamer *renamer = data;

	return renamer->next.flush(renamer->next.data);
}

struct stream_consumer renamer_consumer(struct renamer *renamer)
{
	return renamer->names ? (struct stream_consumer){ take, flush, renamer } : renamer->next;
}
