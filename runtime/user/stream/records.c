// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/stream/records.h"

bool stream_send(const struct stream_consumer *consumer, uint32_t kind, const void *head,
		 size_t head_size, const void *tail, size_t tail_size)
{
	const size_t size = sizeof(struct spile_record) + head_size + tail_size;
	g_autofree struct spile_record *record = g_malloc(size);
	char *body = (char *)(record + 1);

	*record = (struct spile_record){ .size = (uint32_t)size, .kind = kind };
	if (head_size)
		memcpy(body, head, head_size);
	if (tail_size)
		memcpy(body + head_size, tail, tail_size);
	return consumer->take(consumer->data, record);
}

static guint hash_key(const void *key)
{
	const struct spile_frame frame = ((const struct stream_frame_key *)key)->frame;

	return (guint)((frame.address + frame.origin) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean keys_are_equal(const void *left, const void *right)
{
	const struct stream_frame_key *a = left, *b = right;

	return a->frame.address == b->frame.address && a->frame.origin == b->frame.origin &&
	       a->detail == b->detail;
}

GHashTable *stream_frame_table_create(GDestroyNotify free_key)
{
	return g_hash_table_new_full(hash_key, keys_are_equal, free_key, NULL);
}
