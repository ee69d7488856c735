// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/pprof_fields.h"

#include "runtime/common/cursor.h"

#include <protobuf-c/protobuf-c.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
	ANY_HEADER_WINDOW = MAX_WBITS + 32,
	/* A field's key and its length take up to ten bytes each. */
	LARGEST_WITH_HEADER = (LARGEST_FIELD_MB << 20) + 20,
	WINDOW_SIZE = 4 * LARGEST_WITH_HEADER,
	WIRE_TYPE_BITS = 3,
};

struct field_reader {
	z_stream stream;
	int status; /* zlib's */
	uint32_t start, end; /* of what has been inflated and not yet read */
	uint8_t window[WINDOW_SIZE];
};

struct field_reader *field_reader_create(GBytes *compressed)
{
	struct field_reader *reader = g_new0(struct field_reader, 1);

	reader->stream.next_in = g_bytes_get_data(compressed, NULL);
	reader->stream.avail_in = (uInt)MIN(g_bytes_get_size(compressed), UINT32_MAX);
	reader->status = inflateInit2(&reader->stream, ANY_HEADER_WINDOW);
	return reader;
}

void field_reader_destroy(struct field_reader *reader)
{
	inflateEnd(&reader->stream);
	g_free(reader);
}

/* Afterwards the window holds the whole of the next field, if that is valid. */
static void refill(struct field_reader *reader)
{
	const uint32_t unread = reader->end - reader->start;

	if (reader->status != Z_OK || unread >= LARGEST_WITH_HEADER)
		return;
	memmove(reader->window, reader->window + reader->start, unread);
	reader->stream.next_out = reader->window + unread;
	reader->stream.avail_out = WINDOW_SIZE - unread;
	while (reader->status == Z_OK && reader->stream.avail_out)
		reader->status = inflate(&reader->stream, Z_NO_FLUSH);
	reader->start = 0;
	reader->end = WINDOW_SIZE - reader->stream.avail_out;
}

/* Reads the varint that is a field's value or its length, if it has one, and returns how many bytes
 * of the field are left. */
static uint64_t read_value_size(struct cursor *cursor, uint64_t key)
{
	switch (key & ((1 << WIRE_TYPE_BITS) - 1)) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		cursor_leb128(cursor, false);
		return 0;
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		return sizeof(uint64_t);
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		return sizeof(uint32_t);
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		return cursor_leb128(cursor, false);
	default:
		cursor->failed = true;
		return 0;
	}
}

enum field_result field_reader_next(struct field_reader *reader, struct field *field)
{
	refill(reader);
	if (reader->status != Z_OK && reader->status != Z_STREAM_END)
		return FIELDS_NOT_GZIP;
	if (reader->start == reader->end)
		return FIELDS_ENDED;

	struct cursor cursor = { reader->window, reader->start, reader->end, false };
	const uint64_t key = cursor_leb128(&cursor, false), size = read_value_size(&cursor, key);

	if (cursor.failed || !(key >> WIRE_TYPE_BITS))
		return FIELDS_NOT_PROTOBUF;
	if (size > LARGEST_FIELD_MB << 20)
		return FIELD_TOO_LARGE;
	if (cursor_take(&cursor, size).failed)
		return FIELDS_NOT_PROTOBUF;
	*field = (struct field){ key >> WIRE_TYPE_BITS, reader->window + reader->start,
				 cursor.at - reader->start };
	reader->start = cursor.at;
	return FIELD_READ;
}
