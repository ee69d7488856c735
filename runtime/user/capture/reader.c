// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/reader.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/unpack.h"
#include "runtime/user/stream/records.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
	/* How much of a mapped file may be resident before it is given back. */
	MOST_RESIDENT = 4 << 20,
	/* Enough for a gzip header with a long name, and the first block's code tables. */
	GZIP_BYTES_TRIED = 8192,
};

struct reading {
	const struct stream_consumer *consumer;
	struct capture_outcome *outcome;
	struct unpacker *unpacker;
	size_t offset; /* of the piece that is being read */
	bool has_begun, has_ended;
};

static bool starts_with(const void *bytes, size_t size, const char *start)
{
	return size >= strlen(start) && !memcmp(bytes, start, strlen(start));
}

/* A saved profile is gzipped too, so only what is inside tells the two apart. */
static bool is_gzipped_capture(const uint8_t *bytes, size_t size)
{
	uint8_t start[sizeof(CAPTURE_NAME) - 1];
	z_stream stream = { .next_in = bytes,
			    .avail_in = (uInt)MIN(size, GZIP_BYTES_TRIED),
			    .next_out = start,
			    .avail_out = sizeof(start) };

	if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
		return false;
	inflate(&stream, Z_SYNC_FLUSH);
	inflateEnd(&stream);
	return starts_with(start, stream.total_out, CAPTURE_NAME);
}

bool capture_is_one(GBytes *file)
{
	size_t size;
	const uint8_t *bytes = g_bytes_get_data(file, &size);

	return starts_with(bytes, size, CAPTURE_NAME) || is_gzipped_capture(bytes, size);
}

static bool check_header(const uint8_t *bytes, size_t size, GError **error)
{
	struct capture_header header;

	if (!size)
		return fail(error, "is empty");
	if (is_gzipped_capture(bytes, size))
		return fail(error, "is a capture that was gzipped: unpack it with gunzip first");
	if (!starts_with(bytes, size, CAPTURE_NAME))
		return fail(error, "is not a capture: --record makes one");
	if (size < sizeof(header))
		return fail(error, "was cut short within its header");
	if (!starts_with(bytes, size, CAPTURE_MAGIC))
		return fail(error, "is damaged: its line endings were converted, as if it were "
				   "text; copy it again as a binary file");
	memcpy(&header, bytes, sizeof(header));
	if (header.byte_order == GUINT16_SWAP_LE_BE(CAPTURE_BYTE_ORDER))
		return fail(error, "was recorded on a machine of the other byte order");
	if (header.byte_order != CAPTURE_BYTE_ORDER || !header.version)
		return fail(error, "is damaged: its header is not valid");
	return header.version <= CAPTURE_VERSION ||
	       fail(error,
		    "is a capture of format %u, and this Spile reads up to format %d: upgrade Spile",
		    header.version, CAPTURE_VERSION);
}

static bool fail_at_piece(const struct reading *reading, const char *fault, GError **error)
{
	return fail(error, "is damaged: the piece at byte %zu %s", reading->offset, fault);
}

static bool take_outcome(struct capture_outcome *outcome, const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct outcome_record given;

	if (record->kind != CAPTURE_OUTCOME || outcome->failure ||
	    !body_take(&body, &given, sizeof(given)))
		return false;
	outcome->command_status = given.command_status;
	outcome->is_snapshot = given.is_snapshot;
	outcome->failure = body_left(&body) ? g_strndup(body.at, body_left(&body)) : NULL;
	return true;
}

static bool send_piece(struct reading *reading, const struct capture_piece *piece, GError **error)
{
	const struct stream_consumer *consumer = reading->consumer;

	if (!unpacker_open(reading->unpacker, piece))
		return fail_at_piece(reading, "cannot be decompressed", error);
	for (const struct spile_record *record; (record = unpacker_next(reading->unpacker));) {
		if (reading->has_ended ? !take_outcome(reading->outcome, record) :
					 !consumer->take(consumer->data, record))
			return fail_at_piece(reading, "has a record that is not valid", error);
		reading->has_begun = true;
		reading->has_ended |= record->kind == STREAM_END || record->kind == STREAM_CUT;
	}
	if (unpacker_has_failed(reading->unpacker))
		return fail_at_piece(reading, "has an entry that is not valid", error);
	return consumer->flush(consumer->data) || fail(error, "was not read to its end");
}

/* After a crash, a file system may show zeros where the end of a file never reached the disk. */
static bool are_zeros(const uint8_t *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

static bool send_pieces(struct reading *reading, GBytes *file, GError **error)
{
	size_t size, released = 0;
	const uint8_t *bytes = g_bytes_get_data(file, &size);

	for (struct capture_piece piece;; reading->offset += piece_file_size(&piece)) {
		const size_t offset = reading->offset;
		const enum piece_verdict verdict =
			piece_parse(bytes + offset, size - offset, offset, &piece);

		if (verdict == PIECE_UNFINISHED ||
		    (verdict == PIECE_BAD_HEADER && are_zeros(bytes + offset, size - offset)))
			return true;
		if (verdict == PIECE_BAD_HEADER && reading->has_ended &&
		    starts_with(bytes + offset, size - offset, CAPTURE_MAGIC))
			return fail(error, "has a second capture joined to it, at byte %zu",
				    offset);
		if (verdict == PIECE_BAD_HEADER)
			return fail_at_piece(reading, "has a header that is not valid", error);
		if (verdict == PIECE_BAD_CHECKSUM)
			return fail_at_piece(reading, "does not match its checksum", error);
		if (!send_piece(reading, &piece, error))
			return false;
		if (offset - released >= MOST_RESIDENT) {
			file_release_pages(file);
			released = offset;
		}
	}
}

static bool end_stream(const struct reading *reading, GError **error)
{
	if (!reading->has_begun)
		return fail(error, "was cut short before its first record");
	return reading->has_ended || stream_send(reading->consumer, STREAM_CUT, NULL, 0, NULL, 0) ||
	       fail(error, "was cut short at byte %zu", reading->offset);
}

bool capture_read_with_outcome(GBytes *file, const struct stream_consumer *consumer,
			       struct capture_outcome *outcome, GError **error)
{
	*outcome = (struct capture_outcome){ 0 };
	if (!check_header(g_bytes_get_data(file, NULL), g_bytes_get_size(file), error))
		return false;

	struct reading reading = { consumer, outcome, unpacker_create(),
				   .offset = sizeof(struct capture_header) };
	const bool ok = send_pieces(&reading, file, error) && end_stream(&reading, error);

	unpacker_destroy(reading.unpacker);
	file_release_pages(file);
	return ok;
}

bool capture_read(GBytes *file, const struct stream_consumer *consumer, GError **error)
{
	struct capture_outcome outcome;
	const bool ok = capture_read_with_outcome(file, consumer, &outcome, error);

	g_free(outcome.failure);
	return ok;
}
