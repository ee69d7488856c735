/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the items of an event, whose layout runtime/common/record.h gives. Each item_take function
 * starts just after the item's format number, and returns false for an item that is not valid.
 * What it gives points into the record.
 */
#pragma once

#include "runtime/common/profile.h"
#include "runtime/common/timed.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/stream/records.h"

/* A stack that is to be printed. */
struct stack_item {
	struct spile_stack_item header;
	const char *frames; /* not aligned */
};

struct profile_item {
	struct spile_profile_item header;
	const char *texts[SPILE_PROFILE_TEXTS];
	const char *thread_name; /* NULL if the item has no owner */
};

/* A command line. */
struct words_item {
	struct spile_words_item header;
	const char *words;
};

struct timed_item {
	struct spile_timed_item header;
	const char *text;
};

bool item_take_stack(struct body_cursor *body, struct stack_item *item);
bool item_take_profile(struct body_cursor *body, struct profile_item *item);
bool item_take_words(struct body_cursor *body, struct words_item *item);
/* Passes over an item that only prints, which is any but a profile item or a timed one. */
bool item_skip_printed(struct body_cursor *body, uint32_t format, const struct metadata *metadata);

static inline bool item_take_timed(struct body_cursor *body, struct timed_item *item)
{
	if (!body_take(body, &item->header, sizeof(item->header)))
		return false;
	item->text = body_take_bytes(body, item->header.text_size);
	return item->text && item->header.kind < SPILE_TIMED_KINDS &&
	       item->header.text_size <= SPILE_LONGEST_TIMED_TEXT;
}

/* Nearly every record of a recording is one timed item, which can be read where it lies. */
struct lone_timed_record {
	struct spile_record head;
	uint32_t format;
	struct spile_timed_item item;
} __attribute__((packed, may_alias));

/* Returns NULL for a record that is anything else, or is not valid. */
static inline const struct lone_timed_record *
record_as_lone_timed(const struct spile_record *record)
{
	const struct lone_timed_record *lone = (const void *)record;
	const uint32_t text_size = record->size - (uint32_t)sizeof(*lone);

	if (text_size > SPILE_LONGEST_TIMED_TEXT || record->kind != SPILE_RECORD_ITEMS ||
	    lone->format != SPILE_TIMED_FORMAT || lone->item.kind >= SPILE_TIMED_KINDS ||
	    lone->item.text_size != text_size)
		return NULL;
	return lone;
}

/* The innermost frame is number 0. */
static inline struct spile_frame stack_item_frame(const struct stack_item *item, uint32_t number)
{
	struct spile_frame frame;

	memcpy(&frame, item->frames + number * sizeof(frame), sizeof(frame));
	return frame;
}

/* Passes over the arguments of an item of that format, without a look at its conversions. */
static inline void item_skip_arguments(struct body_cursor *body, const struct item_format *format)
{
	for (uint32_t i = 0; i < format->bytes_before_strings.count; i++) {
		body_take_bytes(body, format->bytes_before_strings.items[i]);
		body_take_bytes(body, body_take_uint32(body));
	}
	body_take_bytes(body, format->bytes_after_strings);
}
