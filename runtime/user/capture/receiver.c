// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/receiver.h"

#include "lib/base/failure.h"

struct capture_receiver {
	struct capture_store *store;
	GByteArray *pending; /* what has come of the next piece */
	uint64_t offset; /* of those bytes in the capture */
	bool is_damaged;
};

struct capture_receiver *capture_receiver_create(struct capture_store *store)
{
	const struct capture_receiver receiver = { store, g_byte_array_new(), .offset = 0 };

	return g_memdup2(&receiver, sizeof(receiver));
}

static void consume(struct capture_receiver *receiver, size_t size)
{
	g_byte_array_remove_range(receiver->pending, 0, (guint)size);
	receiver->offset += size;
}

/* The sender is this same program, so the file's header says nothing new. */
bool capture_receiver_take(struct capture_receiver *receiver, const void *bytes, size_t size)
{
	GByteArray *pending = receiver->pending;
	bool ok = true;

	if (receiver->is_damaged)
		return false;
	g_byte_array_append(pending, bytes, (guint)size);
	if (!receiver->offset && pending->len >= sizeof(struct capture_header))
		consume(receiver, sizeof(struct capture_header));
	for (struct capture_piece piece;; consume(receiver, piece_file_size(&piece))) {
		const enum piece_verdict verdict =
			piece_parse(pending->data, pending->len, receiver->offset, &piece);

		if (verdict != PIECE_WHOLE) {
			receiver->is_damaged = verdict != PIECE_UNFINISHED;
			return ok && !receiver->is_damaged;
		}
		ok &= capture_store_add(receiver->store, piece_copy(&piece));
	}
}

bool capture_receiver_finish(struct capture_receiver *receiver, GError **error)
{
	const bool ok = capture_store_finish(receiver->store, error) &&
			(!receiver->is_damaged || fail(error, "the guest sent a damaged capture"));

	g_byte_array_unref(receiver->pending);
	g_free(receiver);
	return ok;
}
