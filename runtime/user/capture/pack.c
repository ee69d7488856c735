// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/pack.h"

#include "lib/base/varint.h"
#include "runtime/user/stream/items.h"

enum {
	TIMED_ITEM_SIZE = sizeof(uint32_t) + sizeof(struct spile_timed_item),
	LONE_ITEM_RECORD_SIZE = sizeof(struct spile_record) + TIMED_ITEM_SIZE,
	/* No entry takes this many times the bytes that it stands for. */
	GREATEST_GROWTH = 2,
};

/* Reads a timed item where it lies in its record. */
struct unaligned_timed_item {
	uint32_t format;
	struct spile_timed_item fields;
} __attribute__((packed, may_alias));

G_STATIC_ASSERT((int)SPILE_TIMED_KINDS <= (int)ENTRY_CONTINUES);

/* Any other record is saved as it is, valid or not, so that its reader comes to the same verdict.
 */
static inline bool has_only_timed_items(const struct spile_record *record)
{
	size_t at = sizeof(*record);

	if (record->kind != SPILE_RECORD_ITEMS || record->size > SPILE_RECORD_LARGEST)
		return false;
	do {
		const struct unaligned_timed_item *item = (const void *)((const char *)record + at);

		if (at + TIMED_ITEM_SIZE > record->size || item->format != SPILE_TIMED_FORMAT ||
		    item->fields.kind >= ENTRY_CONTINUES)
			return false;
		at += TIMED_ITEM_SIZE + item->fields.text_size;
	} while (at != record->size);
	return true;
}

static inline __attribute__((always_inline)) uint8_t *
put_timed_item(struct packer *packer, uint8_t *entry, const struct unaligned_timed_item *item,
	       uint16_t text_size, bool continues)
{
	struct packing_state *state = &packer->state;
	const uint32_t cpu = item->fields.cpu;
	const int64_t time = item->fields.time;
	int32_t *running = &state->running[cpu % PACKED_CPU_SLOTS];
	uint8_t *at = put_signed(entry + 2, (int64_t)((uint64_t)time - (uint64_t)state->time));
	uint32_t present = 0;

	state->time = time;
	packer->latest_time = MAX(packer->latest_time, time);
	if (cpu != state->cpu) {
		present |= PACKED_CPU;
		at = put_varint(at, cpu);
		state->cpu = cpu;
	}
	if (item->fields.thread != *running) {
		present |= PACKED_THREAD;
		at = put_varint(at, (uint32_t)item->fields.thread);
	}
	*running =
		item->fields.kind == SPILE_TIMED_SWITCH ? item->fields.other : item->fields.thread;
	if (item->fields.other) {
		present |= PACKED_OTHER;
		at = put_varint(at, (uint32_t)item->fields.other);
	}
	if (item->fields.first) {
		present |= PACKED_FIRST;
		at = put_signed(at, item->fields.first);
	}
	if (item->fields.second) {
		present |= PACKED_SECOND;
		at = put_signed(at, item->fields.second);
	}
	if (item->fields.stack) {
		present |= PACKED_STACK;
		at = put_signed(at, item->fields.stack);
	}
	if (text_size) {
		present |= PACKED_TEXT;
		at = mempcpy(put_varint(at, text_size), item + 1, text_size);
	}
	entry[0] = (uint8_t)(item->fields.kind | (continues ? ENTRY_CONTINUES : 0));
	entry[1] = (uint8_t)present;
	return at;
}

static void grow(struct packer *packer, size_t room)
{
	packer->capacity = MAX(2 * packer->capacity, packer->size + room);
	packer->contents = g_realloc(packer->contents, packer->capacity);
}

static __attribute__((noinline)) void add_any_record(struct packer *packer,
						     const struct spile_record *record)
{
	const size_t room = GREATEST_GROWTH * (size_t)record->size;
	const char *body = (const char *)(record + 1), *end = (const char *)record + record->size;

	if (packer->capacity - packer->size < room)
		grow(packer, room);

	uint8_t *at = packer->contents + packer->size;

	if (has_only_timed_items(record)) {
		do {
			const struct unaligned_timed_item *item = (const void *)body;

			body += TIMED_ITEM_SIZE + item->fields.text_size;
			at = put_timed_item(packer, at, item, item->fields.text_size, body != end);
		} while (body != end);
	} else {
		*at = ENTRY_RECORD;
		at = put_varint(put_varint(at + 1, record->kind), (uint64_t)(end - body));
		at = mempcpy(at, body, (size_t)(end - body));
	}
	packer->wordy_size += (size_t)(at - packer->contents) - packer->size;
	packer->size = (size_t)(at - packer->contents);
}

/* A record of one timed item with no text, such as a switch, takes a path that makes no call. */
void packer_add(struct packer *packer, const struct spile_record *record)
{
	const struct unaligned_timed_item *item = (const void *)(record + 1);

	if (record->size != LONE_ITEM_RECORD_SIZE || record->kind != SPILE_RECORD_ITEMS ||
	    item->format != SPILE_TIMED_FORMAT || item->fields.text_size ||
	    item->fields.kind >= ENTRY_CONTINUES ||
	    packer->capacity - packer->size < (size_t)GREATEST_GROWTH * LONE_ITEM_RECORD_SIZE) {
		add_any_record(packer, record);
		return;
	}

	const uint8_t *end =
		put_timed_item(packer, packer->contents + packer->size, item, 0, false);

	packer->size = (size_t)(end - packer->contents);
}

void packer_reset(struct packer *packer)
{
	*packer = (struct packer){ packer->contents, .capacity = packer->capacity };
}

void packer_deinit(struct packer *packer)
{
	g_free(packer->contents);
}
