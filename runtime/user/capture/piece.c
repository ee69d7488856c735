// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/piece.h"

#include <string.h>
#include <xxhash.h>

enum {
	/* A piece may be kept for long, so it is copied if this part of its memory is spare. */
	SPARE_ROOM_DIVISOR = 32,
	USUAL_LEVEL = 1,
	/* Packed numbers have few repeats, and the usual level's search for them costs more than
	 * all the rest of saving a switch. This level passes over nearly every byte. */
	LEVEL_FOR_NUMBERS = -5000,
};

const struct capture_header capture_header = { { '\x89', 'S', 'P', 'I', 'L', 'E', '\r', '\n',
						 '\x1a', '\n' },
					       CAPTURE_BYTE_ORDER,
					       CAPTURE_VERSION };

struct capture_piece *piece_copy(const struct capture_piece *piece)
{
	struct capture_piece *copy =
		g_atomic_rc_box_alloc(sizeof(*copy) + piece->header.stored_size);

	*copy = (struct capture_piece){ piece->header, memcpy(copy + 1, piece->stored,
							      piece->header.stored_size) };
	return copy;
}

void piece_release(void *piece)
{
	g_atomic_rc_box_release(piece);
}

static size_t least_stored_size(size_t contents_size)
{
	return (contents_size + PIECE_GREATEST_RATIO - 1) / PIECE_GREATEST_RATIO;
}

struct capture_piece *piece_compress(ZSTD_CCtx *zstd, const struct packer *packer)
{
	const int level = packer->wordy_size < packer->size / 4 ? LEVEL_FOR_NUMBERS : USUAL_LEVEL;
	const size_t room = ZSTD_compressBound(packer->size);
	struct capture_piece *piece = g_atomic_rc_box_alloc(sizeof(*piece) + room);
	uint8_t *stored = (uint8_t *)(piece + 1);
	const size_t frame_size =
		ZSTD_compressCCtx(zstd, stored, room, packer->contents, packer->size, level);

	/* With that much room, only a lack of memory can fail, which g_malloc() treats alike. */
	if (ZSTD_isError(frame_size))
		g_error("cannot compress the capture: %s", ZSTD_getErrorName(frame_size));

	const size_t size = MAX(frame_size, least_stored_size(packer->size));

	memset(stored + frame_size, 0, size - frame_size);
	*piece = (struct capture_piece){ { (uint32_t)size, (uint32_t)packer->size,
					   packer->latest_time, XXH3_64bits(stored, size), 0 },
					 stored };
	if (room - size < room / SPARE_ROOM_DIVISOR)
		return piece;

	struct capture_piece *smaller = piece_copy(piece);

	piece_release(piece);
	return smaller;
}

struct piece_header piece_header_at(const struct capture_piece *piece, uint64_t offset)
{
	struct piece_header header = piece->header;

	header.header_checksum = XXH3_64bits_withSeed(
		&header, offsetof(struct piece_header, header_checksum), offset);
	return header;
}

enum piece_verdict piece_parse(const uint8_t *bytes, size_t size, uint64_t offset,
			       struct capture_piece *piece)
{
	const struct piece_header *header = &piece->header;

	if (size < sizeof(*header))
		return PIECE_UNFINISHED;
	memcpy(&piece->header, bytes, sizeof(*header));
	piece->stored = bytes + sizeof(*header);
	if (piece_header_at(piece, offset).header_checksum != header->header_checksum ||
	    header->contents_size > PIECE_LARGEST ||
	    header->stored_size > ZSTD_compressBound(PIECE_LARGEST) ||
	    header->stored_size < least_stored_size(header->contents_size))
		return PIECE_BAD_HEADER;
	if (size < piece_file_size(piece))
		return PIECE_UNFINISHED;
	return XXH3_64bits(piece->stored, header->stored_size) == header->stored_checksum ?
		       PIECE_WHOLE :
		       PIECE_BAD_CHECKSUM;
}
