/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What both ends of the stream need in order to make, read and index its records. */
#pragma once

#include "runtime/user/stream/stream.h"

#include <glib.h>
#include <string.h>

/* Makes a record whose body is `head` and then `tail`, and returns whether the consumer took it. */
bool stream_send(const struct stream_consumer *consumer, uint32_t kind, const void *head,
		 size_t head_size, const void *tail, size_t tail_size);

/* A hash table whose keys start with a struct stream_frame_key. It frees them with `free_key`. */
GHashTable *stream_frame_table_create(GDestroyNotify free_key);

/* Reads a record's body, which need not be aligned. A read past the end sets `overran`. */
struct body_cursor {
	const char *at, *end;
	bool overran;
};

/* The record's size must be at least that of its header. */
static inline struct body_cursor body_of(const struct spile_record *record)
{
	return (struct body_cursor){ (const char *)(record + 1),
				     (const char *)record + record->size, false };
}

static inline size_t body_left(const struct body_cursor *body)
{
	return (size_t)(body->end - body->at);
}

/* Returns NULL if there are not that many. */
static inline const char *body_take_bytes(struct body_cursor *body, size_t size)
{
	if (body_left(body) < size) {
		body->overran = true;
		return NULL;
	}
	body->at += size;
	return body->at - size;
}

/* Returns false, and leaves `value` as it is, if there are not that many bytes. */
static inline bool body_take(struct body_cursor *body, void *value, size_t size)
{
	const char *bytes = body_take_bytes(body, size);

	if (bytes)
		memcpy(value, bytes, size);
	return bytes;
}

/* Both give 0 past the end. */
static inline uint32_t body_take_uint32(struct body_cursor *body)
{
	uint32_t value = 0;

	body_take(body, &value, sizeof(value));
	return value;
}

static inline int64_t body_take_int64(struct body_cursor *body)
{
	int64_t value = 0;

	body_take(body, &value, sizeof(value));
	return value;
}
