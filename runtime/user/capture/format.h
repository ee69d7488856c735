/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The capture file: the stream of runtime/user/stream/stream.h, packed and compressed.
 *
 * A capture is a struct capture_header and then pieces. Every fixed-width number, in the headers
 * and in the records, is in the traced machine's byte order, which the file's header states.
 *
 * A piece is a struct piece_header and then its stored bytes: one zstd frame, and any padding. A
 * piece needs no other piece to be decompressed and unpacked, so a file that was cut anywhere opens
 * up to its last whole piece, and a flight recorder can drop the oldest. The header has a checksum
 * of its own, so that a damaged size is never taken for a cut. That checksum is seeded with the
 * piece's offset in the file, so a piece that was removed, repeated or moved is noticed too.
 *
 * What the frame holds is the piece's contents: a sequence of entries, each of which starts with a
 * tag of one byte. A varint is LEB128, and a signed varint is zigzag-encoded first.
 *
 *   ENTRY_RECORD  any record: its kind and the size of its body as varints, and then the body
 *   a lower tag   one timed item, of a record that has only such items. The tag is the item's kind,
 *                 with ENTRY_CONTINUES if another item of the same record follows. Next comes a
 * byte of enum packed_field, then the time since the piece's previous timed item (or since 0) as a
 * signed varint, and then the fields that the byte names, in its order
 *
 * No entry has a sequence number. The reader numbers the events afresh.
 *
 * Two things in a capture are no part of the stream. A piece whose contents are empty marks the
 * moment at which tracing stopped, and a CAPTURE_OUTCOME record may follow END.
 */
#pragma once

#include <stdint.h>

/* As in PNG, the ending shows whether the file was ever converted as if it were text. */
#define CAPTURE_NAME "\x89SPILE"
#define CAPTURE_MAGIC CAPTURE_NAME "\r\n\x1a\n"

enum {
	/* Covers this file and the stream's own records. SCRIPT has the version of the events. */
	CAPTURE_VERSION = 1,
	CAPTURE_BYTE_ORDER = 0x0102,
};

struct capture_header {
	char magic[sizeof(CAPTURE_MAGIC) - 1];
	uint16_t byte_order; /* CAPTURE_BYTE_ORDER */
	uint32_t version;
};

struct piece_header {
	uint32_t stored_size;
	uint32_t contents_size;
	int64_t latest_time; /* of the packed timed items, or 0 if there are none */
	uint64_t stored_checksum; /* XXH3, of 64 bits */
	uint64_t header_checksum; /* the same, of the fields above */
};

enum {
	/* The most bytes of contents. Only the metadata of a huge script comes anywhere near. */
	PIECE_LARGEST = 64 << 20,
	/* The contents are at most this many times the stored bytes, which are padded if need be.
	 * So the work of reading a capture is in proportion to its size. */
	PIECE_GREATEST_RATIO = 256,
};

enum entry_tag {
	ENTRY_CONTINUES = 0x40,
	ENTRY_RECORD = 0x80,
};

/* A field that is left out is 0, unless its comment says otherwise. */
enum packed_field {
	PACKED_CPU = 1 << 0, /* a varint; or else that of the previous item */
	/* A varint of 32 bits. Or else it is the thread that the CPU was last seen to run: the
	 * `other` of a switch, or the `thread` of another kind. */
	PACKED_THREAD = 1 << 1,
	PACKED_OTHER = 1 << 2, /* a varint of 32 bits */
	PACKED_FIRST = 1 << 3, /* a signed varint, as are the next two */
	PACKED_SECOND = 1 << 4,
	PACKED_STACK = 1 << 5,
	PACKED_TEXT = 1 << 6, /* its size as a varint, and its bytes */
};

enum {
	PACKED_CPU_SLOTS = 256
};

/* What the fields that are left out are taken from. Each piece starts from zeros. */
struct packing_state {
	int64_t time;
	uint32_t cpu;
	int32_t running[PACKED_CPU_SLOTS]; /* by the CPU's number, modulo the count */
};

enum {
	/* The kind of a record that says what came of the run beyond its stream. Its body is a
	 * struct outcome_record, and then the text of any error that spile-run gave. */
	CAPTURE_OUTCOME = 0x200
};

struct outcome_record {
	int32_t command_status; /* the wait status of a -c command that failed, or 0 */
	uint32_t is_snapshot; /* the run went on, so END is made up and counts nothing */
};
