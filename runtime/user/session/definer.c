// SPDX-License-Identifier: GPL-2.0-or-later
/* The consumer remembers a record that it refused, and fails at its next flush. So nothing here
 * looks at whether a record was taken. */
#include "runtime/user/session/definer.h"

#include "lib/base/text.h"
#include "runtime/user/session/control.h"
#include "runtime/user/stream/items.h"

struct definer {
	int control;
	const struct metadata *metadata;
	struct symbolizer *symbolizer;
	const struct stream_consumer *consumer;

	/* What has been defined so far. The arena holds the keys. */
	struct arena *arena;
	GHashTable *text_numbers, *file_numbers;
	GHashTable *frames, *stack_ids; /* sets */
	/* The stacks of timed events: all their ids as a set, and those that await definitions. */
	GHashTable *timed_stack_ids;
	GQueue undefined_stack_ids;
};

/* Traced programs choose the texts, and collisions of g_str_hash() are easy to make. */
static guint hash_file(const void *key)
{
	return ((const struct stream_file *)key)->path;
}

static gboolean files_are_equal(const void *left, const void *right)
{
	return !memcmp(left, right, sizeof(struct stream_file));
}

struct definer *definer_create(int control, const struct metadata *metadata,
			       struct symbolizer *symbolizer,
			       const struct stream_consumer *consumer)
{
	struct arena *arena = arena_create();
	const struct definer definer = {
		control,
		metadata,
		symbolizer,
		consumer,
		arena,
		.text_numbers = g_hash_table_new(text_hash, g_str_equal),
		.file_numbers = g_hash_table_new(hash_file, files_are_equal),
		.frames = stream_frame_table_create(NULL),
		.stack_ids = g_hash_table_new(g_int64_hash, g_int64_equal),
		.timed_stack_ids = g_hash_table_new(g_int64_hash, g_int64_equal),
	};

	return arena_copy(arena, &definer, sizeof(definer));
}

void definer_destroy(struct definer *definer)
{
	g_hash_table_unref(definer->text_numbers);
	g_hash_table_unref(definer->file_numbers);
	g_hash_table_unref(definer->frames);
	g_hash_table_unref(definer->stack_ids);
	g_hash_table_unref(definer->timed_stack_ids);
	g_queue_clear(&definer->undefined_stack_ids);
	arena_destroy(definer->arena);
}

/* Returns the number of a text or a file, and defines it if it is new. A zero byte follows the
 * copy that is kept, which ends a text. */
static uint32_t number_of(struct definer *definer, GHashTable *numbers, enum stream_kind kind,
			  const void *body, size_t size)
{
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, body));

	if (number)
		return number;
	number = g_hash_table_size(numbers) + 1;
	g_hash_table_insert(numbers, memcpy(arena_alloc(definer->arena, size + 1), body, size),
			    GUINT_TO_POINTER(number));
	stream_send(definer->consumer, kind, body, size, NULL, 0);
	return number;
}

static uint32_t define_text(struct definer *definer, const char *text)
{
	return text ? number_of(definer, definer->text_numbers, STREAM_TEXT, text, strlen(text)) :
		      STREAM_NONE;
}

static uint32_t define_file(struct definer *definer, const char *path, const char *build_id)
{
	struct stream_file file = { .path = define_text(definer, path) };

	if (!path)
		return STREAM_NONE;
	file.build_id = define_text(definer, build_id);
	return number_of(definer, definer->file_numbers, STREAM_FILE, &file, sizeof(file));
}

static uint32_t define_kept_text(struct definer *definer, uint32_t number)
{
	struct spile_kept_text kept = { .number = number };

	return define_text(definer, control_read_kept_text(definer->control, &kept) ? kept.text :
										      "[unknown]");
}

static void define_python_frame(struct definer *definer, struct stream_frame_key key)
{
	const uint32_t function = define_kept_text(definer, key.frame.texts.name);
	const struct stream_frame frame = { key, .function = function };
	const struct stream_call call = { function, define_kept_text(definer, key.frame.texts.file),
					  key.frame.offset };

	stream_send(definer->consumer, STREAM_FRAME, &frame, sizeof(frame), &call, sizeof(call));
}

static void define_native_frame(struct definer *definer, struct stream_frame_key key,
				const struct symbolized_frame *found)
{
	const source_list sources = found->sources;
	g_autofree struct stream_call *calls = g_new(struct stream_call, sources.count);
	struct stream_frame frame = { key, found->name.offset, found->name.size, found->name.start,
				      .file = define_file(definer, found->name.image,
							  found->build_id) };

	frame.function = define_text(definer, found->name.function);
	frame.link_address = found->name.address;
	for (uint32_t i = 0; i < sources.count; i++) {
		calls[i].function = define_text(definer, sources.items[i].function);
		calls[i].source = define_text(definer, sources.items[i].file);
		calls[i].line = sources.items[i].line;
	}
	stream_send(definer->consumer, STREAM_FRAME, &frame, sizeof(frame), calls,
		    sources.count * sizeof(*calls));
}

/* New names and new perf maps can come without end, so neither is kept as a text. */
static void define_jit_frame(struct definer *definer, struct stream_frame_key key)
{
	const struct symbolized_frame found = symbolize_jit_frame(definer->symbolizer, key.frame);
	const struct stream_frame frame = { key, found.name.offset, found.name.size,
					    .file = STREAM_NONE, .function = STREAM_NONE };
	g_autoptr(GString) strings = g_string_new(found.name.function);

	g_string_append(g_string_append_c(strings, '\0'), found.name.image ?: "");
	stream_send(definer->consumer, STREAM_JIT_FRAME, &frame, sizeof(frame), strings->str,
		    strings->len);
}

static struct symbolized_frame symbolize_native(struct definer *definer,
						struct stream_frame_key key)
{
	const bool wants_lines = key.detail == STREAM_LINES;

	if (spile_frame_kind(key.frame) == SPILE_FRAME_IN_IMAGE)
		return symbolize_image_frame(definer->symbolizer, key.frame, wants_lines);

	struct spile_kernel_symbol symbol = { .address = key.frame.address -
							 spile_frame_lag(key.frame) };
	const bool is_known = control_read_kernel_symbol(definer->control, &symbol);

	return symbolize_kernel_frame(definer->symbolizer, key.frame, is_known ? symbol.text : "",
				      wants_lines);
}

static void define_frame(struct definer *definer, struct stream_frame_key key)
{
	const uint32_t kind = spile_frame_kind(key.frame);

	if (kind == SPILE_FRAME_IN_PROCESS) {
		define_jit_frame(definer, key);
		return;
	}
	if (g_hash_table_contains(definer->frames, &key))
		return;
	g_hash_table_add(definer->frames, arena_copy(definer->arena, &key, sizeof(key)));
	if (kind == SPILE_FRAME_IN_PYTHON) {
		define_python_frame(definer, key);
		return;
	}

	const struct symbolized_frame found = symbolize_native(definer, key);

	define_native_frame(definer, key, &found);
}

/* The frames are named from the outermost in, as a profile lists them. */
static void define_stack(struct definer *definer, int64_t id)
{
	if (!id || g_hash_table_contains(definer->stack_ids, &id))
		return;

	enum spile_stack_ending ending;
	uint32_t count;
	g_autofree struct spile_frame *frames =
		control_read_kept_stack(definer->control, id, &count, &ending);
	const struct stream_stack stack = { id, ending };

	g_hash_table_add(definer->stack_ids, arena_copy(definer->arena, &id, sizeof(id)));
	symbolizer_begin_stack(definer->symbolizer);
	for (uint32_t i = count; i--;)
		define_frame(definer, stream_profiled_key(frames[i]));
	stream_send(definer->consumer, STREAM_STACK, &stack, sizeof(stack), frames,
		    count * sizeof(*frames));
}

/* The frames are named in the order in which they will be printed. So if a user's time for lookups
 * runs out, it is the later lines that go without names. */
static void define_printed_frames(struct definer *definer, const struct stack_item *item)
{
	const struct spile_stack_item header = item->header;

	symbolizer_begin_stack(definer->symbolizer);
	for (uint32_t i = 0; i < header.count; i++) {
		const uint32_t number =
			header.style == SPILE_STYLE_FOLDED ? header.count - 1 - i : i;

		define_frame(definer,
			     stream_printed_key(stack_item_frame(item, number), header.style));
	}
}

static void define_stack_later(struct definer *definer, int64_t id)
{
	if (g_hash_table_contains(definer->timed_stack_ids, &id))
		return;

	int64_t *kept = arena_copy(definer->arena, &id, sizeof(id));

	g_hash_table_add(definer->timed_stack_ids, kept);
	g_queue_push_tail(&definer->undefined_stack_ids, kept);
}

bool definer_catch_up(struct definer *definer)
{
	const int64_t *id = g_queue_pop_head(&definer->undefined_stack_ids);

	if (id)
		define_stack(definer, *id);
	return id;
}

/* Takes an item that has none of the script's formats. Returns the rest of the body, or an overrun
 * one if the item is not valid. */
static __attribute__((noinline)) struct body_cursor
define_for_item(struct definer *definer, uint32_t format, struct body_cursor body)
{
	struct stack_item stack;
	struct profile_item profile;
	struct words_item words;
	struct timed_item timed;

	if (format == SPILE_TIMED_FORMAT && item_take_timed(&body, &timed)) {
		define_stack_later(definer, timed.header.stack);
	} else if (format == SPILE_STACK_FORMAT && item_take_stack(&body, &stack)) {
		define_printed_frames(definer, &stack);
	} else if (format == SPILE_PROFILE_FORMAT && item_take_profile(&body, &profile)) {
		for (uint32_t i = 0; i < SPILE_PROFILE_STACKS; i++)
			define_stack(definer, profile.header.stacks[i]);
	} else if (format != SPILE_WORDS_FORMAT || !item_take_words(&body, &words)) {
		body.overran = true;
	}
	return body;
}

/* This runs for every printf(), so the usual item costs only a few additions. */
void definer_send_event(struct definer *definer, const struct spile_record *record)
{
	const struct metadata *metadata = definer->metadata;
	struct body_cursor body = body_of(record);

	while (record->kind < SPILE_RECORD_ERROR && body_left(&body) && !body.overran) {
		const uint32_t format = body_take_uint32(&body);

		if (format < metadata->formats.count)
			item_skip_arguments(&body, &metadata->formats.items[format]);
		else
			body = define_for_item(definer, format, body);
	}
	definer->consumer->take(definer->consumer->data, record);
}

/* Returns whether the record has only timed items. */
static __attribute__((noinline)) bool note_timed_stacks(struct definer *definer,
							const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct timed_item item;

	if (record->kind != SPILE_RECORD_ITEMS)
		return false;
	do {
		if (body_take_uint32(&body) != SPILE_TIMED_FORMAT || !item_take_timed(&body, &item))
			return false;
		if (item.header.stack)
			define_stack_later(definer, item.header.stack);
	} while (body_left(&body));
	return true;
}

/* A record that is not taken is sent by definer_send_event(), which finds its stacks noted. */
bool definer_send_if_timed(struct definer *definer, const struct spile_record *record)
{
	const struct lone_timed_record *lone = record_as_lone_timed(record);

	if ((!lone || lone->item.stack) && !note_timed_stacks(definer, record))
		return false;
	definer->consumer->take(definer->consumer->data, record);
	return true;
}
