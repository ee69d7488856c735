// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/prelude.h"

#include "runtime/user/capture/carried.h"
#include "runtime/user/capture/unpack.h"

enum {
	BYTES_PER_JIT_FRAME = 256
};

struct prelude {
	struct unpacker *unpacker;
	struct arena *arena;
	struct metadata metadata;
	struct piece_list opening, definitions, results;
	struct carried *carried;
	GHashTable *jit_frames; /* copies of the records, each by the key that starts its body */
	uint64_t dropped_events;
};

static void free_record_of_key(void *key)
{
	g_free((struct spile_record *)key - 1);
}

struct prelude *prelude_create(void)
{
	struct arena *arena = arena_create();
	struct prelude *prelude = ARENA_NEW(arena, struct prelude);

	prelude->unpacker = unpacker_create();
	prelude->arena = arena;
	piece_list_init(&prelude->opening);
	piece_list_init(&prelude->definitions);
	piece_list_init(&prelude->results);
	prelude->carried = carried_create();
	prelude->jit_frames = stream_frame_table_create(free_record_of_key);
	return prelude;
}

void prelude_destroy(struct prelude *prelude)
{
	unpacker_destroy(prelude->unpacker);
	piece_list_deinit(&prelude->opening);
	piece_list_deinit(&prelude->definitions);
	piece_list_deinit(&prelude->results);
	carried_destroy(prelude->carried);
	g_hash_table_unref(prelude->jit_frames);
	arena_destroy(prelude->arena);
}

static void absorb_script(struct prelude *prelude, const struct spile_record *record)
{
	const struct body_cursor body = body_of(record);
	g_autoptr(GBytes) section = g_bytes_new_static(body.at, body_left(&body));

	metadata_parse(prelude->arena, section, &prelude->metadata, NULL);
	piece_list_add_record(&prelude->opening, record);
}

static void absorb_jit_frame(struct prelude *prelude, const struct spile_record *record)
{
	if (record->size >= sizeof(*record) + sizeof(struct stream_frame))
		g_hash_table_add(prelude->jit_frames,
				 (struct spile_record *)g_memdup2(record, record->size) + 1);
}

static void absorb_stack(struct prelude *prelude, const struct spile_record *record)
{
	struct body_cursor body = body_of(record);

	body_take_bytes(&body, sizeof(struct stream_stack));
	for (struct spile_frame frame; body_take(&body, &frame, sizeof(frame));) {
		const struct stream_frame_key key = stream_profiled_key(frame);
		const struct spile_record *jit_body =
			g_hash_table_lookup(prelude->jit_frames, &key);

		if (jit_body)
			piece_list_add_record(&prelude->definitions, jit_body - 1);
	}
	piece_list_add_record(&prelude->definitions, record);
}

static void absorb_event(struct prelude *prelude, const struct spile_record *record)
{
	prelude->dropped_events++;
	if (carried_note_event(prelude->carried, &prelude->metadata, record) &&
	    g_hash_table_size(prelude->jit_frames))
		g_hash_table_remove_all(prelude->jit_frames);
}

static void absorb_record(struct prelude *prelude, const struct spile_record *record)
{
	if (record->kind < STREAM_SCRIPT)
		absorb_event(prelude, record);
	else if (record->kind == STREAM_SCRIPT)
		absorb_script(prelude, record);
	else if (record->kind == STREAM_RUN)
		piece_list_add_record(&prelude->opening, record);
	else if (record->kind == STREAM_JIT_FRAME)
		absorb_jit_frame(prelude, record);
	else if (record->kind == STREAM_STACK)
		absorb_stack(prelude, record);
	else if (record->kind < STREAM_TIMES)
		piece_list_add_record(&prelude->definitions, record);
	else
		piece_list_add_record(&prelude->results, record);
}

void prelude_absorb(struct prelude *prelude, const struct capture_piece *piece)
{
	unpacker_open(prelude->unpacker, piece);
	for (const struct spile_record *record; (record = unpacker_next(prelude->unpacker));)
		absorb_record(prelude, record);
}

static void add_jit_frame(void *key, void *value G_GNUC_UNUSED, void *capture)
{
	piece_list_add_record(capture, (const struct spile_record *)key - 1);
}

void prelude_add_to(struct prelude *prelude, struct piece_list *capture)
{
	const struct stream_consumer consumer = piece_list_consumer(capture);
	const struct stream_dropped dropped = { prelude->dropped_events,
						carried_latest_time(prelude->carried) };

	piece_list_add_list(capture, &prelude->opening);
	if (dropped.records)
		stream_send(&consumer, STREAM_DROPPED, &dropped, sizeof(dropped), NULL, 0);
	piece_list_add_list(capture, &prelude->definitions);
	carried_send(prelude->carried, &consumer);
	g_hash_table_foreach(prelude->jit_frames, add_jit_frame, capture);
	piece_list_add_list(capture, &prelude->results);
}

uint64_t prelude_size(const struct prelude *prelude)
{
	return prelude->opening.size + prelude->definitions.size + carried_size(prelude->carried) +
	       (uint64_t)g_hash_table_size(prelude->jit_frames) * BYTES_PER_JIT_FRAME;
}
