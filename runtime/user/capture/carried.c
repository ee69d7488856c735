// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/carried.h"

enum {
	/* Wake-ups pile up only if switches are lost or left out. The last slot has the latest. */
	MOST_WAKES = 8,
	BYTES_PER_THREAD = 512, /* beside its struct: its items, and its place in the table */
};

/* Room for one item, with its format number. The memory is used again for the next. */
struct slot {
	uint64_t order; /* among all the items noted, from 1; or 0 if the slot is empty */
	char *bytes;
	uint32_t size, capacity;
};

enum thread_slot {
	SLOT_NAMES,
	SLOT_EXEC,
	SLOT_SWITCH,
	SLOT_FIRST_WAKE,
	THREAD_SLOTS = SLOT_FIRST_WAKE + MOST_WAKES
};

struct thread {
	struct slot slots[THREAD_SLOTS];
	uint32_t wakes;
};

struct carried {
	struct slot noted; /* the item that is being noted, in its record */
	struct slot start;
	bool has_switches; /* the run records them */
	int64_t latest_time;
	GHashTable *threads; /* by thread_key() */
	GHashTable *losses; /* slots, by CPU */
	GHashTable *settings; /* slots, by the profile item's event and its profile's name */
};

static void free_slot(void *slot)
{
	g_free(((struct slot *)slot)->bytes);
	g_free(slot);
}

static void free_thread(void *thread)
{
	for (uint32_t i = 0; i < THREAD_SLOTS; i++)
		g_free(((struct thread *)thread)->slots[i].bytes);
	g_free(thread);
}

struct carried *carried_create(void)
{
	const struct carried carried = {
		.has_switches = true,
		.threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread),
		.losses = g_hash_table_new_full(NULL, NULL, NULL, free_slot),
		.settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_slot),
	};

	return g_memdup2(&carried, sizeof(carried));
}

void carried_destroy(struct carried *carried)
{
	g_hash_table_unref(carried->threads);
	g_hash_table_unref(carried->losses);
	g_hash_table_unref(carried->settings);
	g_free(carried->start.bytes);
	g_free(carried);
}

static void keep(const struct carried *carried, struct slot *slot)
{
	const struct slot *noted = &carried->noted;

	if (slot->capacity < noted->size) {
		slot->capacity = noted->size;
		slot->bytes = g_realloc(slot->bytes, slot->capacity);
	}
	memcpy(slot->bytes, noted->bytes, noted->size);
	slot->size = noted->size;
	slot->order = noted->order;
}

static void *find_or_add(GHashTable *table, void *key, size_t size)
{
	void *value = g_hash_table_lookup(table, key);

	if (!value) {
		value = g_malloc0(size);
		g_hash_table_insert(table, key, value);
	}
	return value;
}

/* Every CPU's idle thread has the id 0. */
static void *thread_key(int32_t id, uint32_t cpu)
{
	return GINT_TO_POINTER(id ?: (int32_t)~cpu);
}

static struct thread *thread_of(struct carried *carried, int32_t id, uint32_t cpu)
{
	return find_or_add(carried->threads, thread_key(id, cpu), sizeof(struct thread));
}

static void keep_switch(const struct carried *carried, struct thread *thread)
{
	keep(carried, &thread->slots[SLOT_SWITCH]);
	while (thread->wakes)
		thread->slots[SLOT_FIRST_WAKE + --thread->wakes].order = 0;
}

static void keep_wake(const struct carried *carried, struct thread *thread)
{
	thread->wakes = MIN(thread->wakes + 1, MOST_WAKES);
	keep(carried, &thread->slots[SLOT_FIRST_WAKE + thread->wakes - 1]);
}

static void note_timed(struct carried *carried, const struct spile_timed_item *item)
{
	const uint32_t cpu = item->cpu;

	carried->latest_time = MAX(carried->latest_time, item->time);
	switch (item->kind) {
	case SPILE_TIMED_START:
		keep(carried, &carried->start);
		carried->has_switches = item->other & SPILE_RECORDS_SWITCHES;
		break;
	case SPILE_TIMED_THREAD:
		keep(carried, &thread_of(carried, item->thread, cpu)->slots[SLOT_NAMES]);
		break;
	case SPILE_TIMED_EXEC:
		if (item->other && item->other != item->thread)
			g_hash_table_remove(carried->threads, thread_key(item->other, cpu));
		keep(carried, &thread_of(carried, item->thread, cpu)->slots[SLOT_EXEC]);
		break;
	case SPILE_TIMED_SWITCH:
		if (item->first == SPILE_LEFT_FOR_GOOD)
			g_hash_table_remove(carried->threads, thread_key(item->thread, cpu));
		else
			keep_switch(carried, thread_of(carried, item->thread, cpu));
		keep_switch(carried, thread_of(carried, item->other, cpu));
		break;
	case SPILE_TIMED_WAKE:
		keep_wake(carried, thread_of(carried, item->other, cpu));
		break;
	case SPILE_TIMED_FOUND_WAITING:
		keep_wake(carried, thread_of(carried, item->thread, cpu));
		break;
	case SPILE_TIMED_EXIT:
		if (!carried->has_switches)
			g_hash_table_remove(carried->threads, thread_key(item->thread, cpu));
		break;
	case SPILE_TIMED_LOSS:
		keep(carried,
		     find_or_add(carried->losses, GUINT_TO_POINTER(cpu), sizeof(struct slot)));
		break;
	default:
		break;
	}
}

/* A setting keeps the place of its first value, since profiles are listed as they first came. */
static void note_profile_item(struct carried *carried, const struct profile_item *item)
{
	const uint32_t event = item->header.event;

	if (event != SPILE_PROFILE_UNIT && event != SPILE_PROFILE_GROUPING &&
	    event != SPILE_PROFILE_TABLE_VIEW)
		return;

	char *key = g_strdup_printf("%u %s", event, item->texts[0]);
	struct slot *slot = find_or_add(carried->settings, key, sizeof(*slot));
	const uint64_t first_order = slot->order;

	keep(carried, slot);
	if (first_order) {
		slot->order = first_order;
		g_free(key);
	}
}

static void set_noted(struct carried *carried, const char *start, const char *end)
{
	carried->noted = (struct slot){ carried->noted.order + 1, (char *)start,
					.size = (uint32_t)(end - start) };
}

bool carried_note_event(struct carried *carried, const struct metadata *metadata,
			const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	bool is_valid = record->kind < SPILE_RECORD_ERROR, has_other_items = false;

	while (is_valid && body_left(&body)) {
		const char *start = body.at;
		const uint32_t format = body_take_uint32(&body);
		struct timed_item timed;
		struct profile_item profile;

		has_other_items |= format != SPILE_TIMED_FORMAT;
		is_valid =
			format == SPILE_TIMED_FORMAT   ? item_take_timed(&body, &timed) :
			format == SPILE_PROFILE_FORMAT ? item_take_profile(&body, &profile) :
							 item_skip_printed(&body, format, metadata);
		set_noted(carried, start, body.at);
		if (is_valid && format == SPILE_TIMED_FORMAT)
			note_timed(carried, &timed.header);
		else if (is_valid && format == SPILE_PROFILE_FORMAT)
			note_profile_item(carried, &profile);
	}
	return has_other_items;
}

static void list_slot(void *key G_GNUC_UNUSED, void *slot, void *slots)
{
	if (((const struct slot *)slot)->order)
		g_ptr_array_add(slots, slot);
}

static void list_thread(void *key, void *thread, void *slots)
{
	for (uint32_t i = 0; i < THREAD_SLOTS; i++)
		list_slot(key, &((struct thread *)thread)->slots[i], slots);
}

static int compare_orders(const void *left, const void *right)
{
	const struct slot *a = *(struct slot *const *)left, *b = *(struct slot *const *)right;

	return (a->order > b->order) - (a->order < b->order);
}

void carried_send(const struct carried *carried, const struct stream_consumer *consumer)
{
	g_autoptr(GPtrArray) slots = g_ptr_array_new();
	uint64_t sent = 0;

	list_slot(NULL, (void *)&carried->start, slots);
	g_hash_table_foreach(carried->threads, list_thread, slots);
	g_hash_table_foreach(carried->losses, list_slot, slots);
	g_hash_table_foreach(carried->settings, list_slot, slots);
	g_ptr_array_sort(slots, compare_orders);
	for (guint i = 0; i < slots->len; i++) {
		const struct slot *slot = slots->pdata[i];

		/* One switch can be the latest of both its threads. */
		if (slot->order != sent)
			stream_send(consumer, SPILE_RECORD_ITEMS, slot->bytes, slot->size, NULL, 0);
		sent = slot->order;
	}
}

int64_t carried_latest_time(const struct carried *carried)
{
	return carried->latest_time;
}

uint64_t carried_size(const struct carried *carried)
{
	return g_hash_table_size(carried->threads) * (sizeof(struct thread) + BYTES_PER_THREAD);
}
