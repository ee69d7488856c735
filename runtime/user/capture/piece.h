/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pieces of a capture: their compression, their headers and their checksums. */
#pragma once

#include "runtime/user/capture/pack.h"

#include <glib.h>
#include <zstd.h>

/* The header's own checksum is not kept up, since it depends on where the piece is put. */
struct capture_piece {
	struct piece_header header;
	const uint8_t *stored;
};

extern const struct capture_header capture_header;

/* Both return a piece that g_atomic_rc_box_acquire() can share. */
struct capture_piece *piece_compress(ZSTD_CCtx *zstd, const struct packer *packer);
struct capture_piece *piece_copy(const struct capture_piece *piece);
void piece_release(void *piece);

/* The header with which the piece is written at that offset of a file. */
struct piece_header piece_header_at(const struct capture_piece *piece, uint64_t offset);

enum piece_verdict {
	PIECE_WHOLE,
	PIECE_UNFINISHED, /* all is well so far, but the bytes end within the piece */
	PIECE_BAD_HEADER,
	PIECE_BAD_CHECKSUM,
};

/* Finds the piece that starts `bytes`, which are at that offset of a file. It points into them. */
enum piece_verdict piece_parse(const uint8_t *bytes, size_t size, uint64_t offset,
			       struct capture_piece *piece);

static inline size_t piece_file_size(const struct capture_piece *piece)
{
	return sizeof(piece->header) + piece->header.stored_size;
}
