// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/unpack.h"

#include "runtime/user/stream/items.h"

#include <zstd.h>

struct unpacker {
	ZSTD_DCtx *zstd;
	char *contents;
	size_t contents_capacity;
	struct body_cursor rest; /* of the contents. `overran` stands for any invalid entry */
	struct packing_state state;
	struct spile_record *record;
	size_t record_capacity;
	uint64_t events;
};

struct unpacker *unpacker_create(void)
{
	struct unpacker *unpacker = g_new0(struct unpacker, 1);

	unpacker->zstd = ZSTD_createDCtx();
	unpacker->contents_capacity = unpacker->record_capacity = SPILE_RECORD_LARGEST;
	unpacker->contents = g_malloc(unpacker->contents_capacity);
	unpacker->record = g_malloc(unpacker->record_capacity);
	return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	g_free(unpacker->contents);
	g_free(unpacker->record);
	g_free(unpacker);
}

static void *with_room(void *buffer, size_t *capacity, size_t size)
{
	if (size <= *capacity)
		return buffer;
	g_free(buffer);
	*capacity = size;
	return g_malloc(size);
}

/* The frame is decompressed in one step, so zstd allocates no window, whatever the frame asks. */
bool unpacker_open(struct unpacker *unpacker, const struct capture_piece *piece)
{
	const size_t size = piece->header.contents_size;
	const size_t frame_size =
		ZSTD_findFrameCompressedSize(piece->stored, piece->header.stored_size);

	unpacker->contents = with_room(unpacker->contents, &unpacker->contents_capacity, size);
	unpacker->state = (struct packing_state){ 0 };

	const bool ok = !ZSTD_isError(frame_size) &&
			ZSTD_decompressDCtx(unpacker->zstd, unpacker->contents, size, piece->stored,
					    frame_size) == size;

	unpacker->rest = (struct body_cursor){ unpacker->contents,
					       unpacker->contents + (ok ? size : 0), !ok };
	return ok;
}

static inline uint8_t take_byte(struct body_cursor *rest)
{
	if (rest->at != rest->end)
		return (uint8_t)*rest->at++;
	rest->overran = true;
	return 0;
}

static inline uint64_t take_varint(struct body_cursor *rest)
{
	uint64_t value = 0;

	for (uint32_t shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = take_byte(rest);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	rest->overran = true;
	return 0;
}

static inline int64_t take_signed(struct body_cursor *rest)
{
	const uint64_t value = take_varint(rest);

	return (int64_t)((value >> 1) ^ -(value & 1));
}

/* Appends the item to the record, which has room for SPILE_RECORD_LARGEST bytes. */
static inline void take_timed_item(struct packing_state *state, struct body_cursor *rest,
				   uint8_t kind, struct spile_record *record)
{
	const uint32_t format = SPILE_TIMED_FORMAT;
	const uint8_t present = take_byte(rest);
	struct spile_timed_item item = { .kind = kind };

	item.time = state->time = (int64_t)((uint64_t)state->time + (uint64_t)take_signed(rest));
	if (present & PACKED_CPU)
		state->cpu = (uint32_t)take_varint(rest);
	item.cpu = state->cpu;

	int32_t *running = &state->running[item.cpu % PACKED_CPU_SLOTS];

	item.thread = present & PACKED_THREAD ? (int32_t)take_varint(rest) : *running;
	item.other = present & PACKED_OTHER ? (int32_t)take_varint(rest) : 0;
	item.first = present & PACKED_FIRST ? take_signed(rest) : 0;
	item.second = present & PACKED_SECOND ? take_signed(rest) : 0;
	item.stack = present & PACKED_STACK ? take_signed(rest) : 0;
	item.text_size = present & PACKED_TEXT ? (uint16_t)take_varint(rest) : 0;
	*running = kind == SPILE_TIMED_SWITCH ? item.other : item.thread;

	const size_t size = sizeof(format) + sizeof(item) + item.text_size;
	const char *text = body_take_bytes(rest, item.text_size);
	char *at = (char *)record + record->size;

	if (!text || record->size + size > SPILE_RECORD_LARGEST) {
		rest->overran = true;
		return;
	}
	at = mempcpy(mempcpy(at, &format, sizeof(format)), &item, sizeof(item));
	if (item.text_size)
		memcpy(at, text, item.text_size);
	record->size += (uint32_t)size;
}

static void take_timed_record(struct unpacker *unpacker)
{
	struct body_cursor rest = unpacker->rest;
	uint8_t tag;

	*unpacker->record = (struct spile_record){ sizeof(struct spile_record), SPILE_RECORD_ITEMS,
						   unpacker->events++ };
	do {
		tag = take_byte(&rest);
		rest.overran |= tag >= ENTRY_RECORD;
		take_timed_item(&unpacker->state, &rest, tag % ENTRY_CONTINUES, unpacker->record);
	} while (tag & ENTRY_CONTINUES && !rest.overran);
	unpacker->rest = rest;
}

static void take_plain_record(struct unpacker *unpacker)
{
	struct body_cursor *rest = &unpacker->rest;

	take_byte(rest);

	const uint32_t kind = (uint32_t)take_varint(rest);
	const uint64_t body_size = take_varint(rest);
	const char *body = body_take_bytes(rest, body_size);
	const size_t size = sizeof(struct spile_record) + body_size;

	if (!body)
		return;
	unpacker->record = with_room(unpacker->record, &unpacker->record_capacity, size);
	*unpacker->record = (struct spile_record){ (uint32_t)size, kind,
						   kind < STREAM_SCRIPT ? unpacker->events++ : 0 };
	memcpy(unpacker->record + 1, body, body_size);
}

const struct spile_record *unpacker_next(struct unpacker *unpacker)
{
	if (!body_left(&unpacker->rest) || unpacker->rest.overran)
		return NULL;
	if ((uint8_t)*unpacker->rest.at == ENTRY_RECORD)
		take_plain_record(unpacker);
	else
		take_timed_record(unpacker);
	return unpacker->rest.overran ? NULL : unpacker->record;
}

bool unpacker_has_failed(const struct unpacker *unpacker)
{
	return unpacker->rest.overran;
}
