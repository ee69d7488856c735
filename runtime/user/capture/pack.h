/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Packs records into the contents of a piece, which format.h describes. */
#pragma once

#include "runtime/user/capture/format.h"
#include "runtime/user/stream/stream.h"

#include <stdbool.h>
#include <stddef.h>

enum {
	/* A piece is ended once it has this many bytes. It then still fits a CPU's cache. */
	PIECE_USUAL_SIZE = 256 << 10,
	/* The largest record that is sure to fit in a piece which is not yet full. */
	PACKED_RECORD_LARGEST = PIECE_LARGEST - 2 * PIECE_USUAL_SIZE,
};

/* Start from zeros. */
struct packer {
	uint8_t *contents;
	size_t size, capacity;
	size_t wordy_size; /* how much of `size` is from records other than a lone item with no text
			    */
	int64_t latest_time; /* as in struct piece_header */
	struct packing_state state;
};

void packer_add(struct packer *packer, const struct spile_record *record);
/* Empties the packer for a new piece, and keeps its memory. */
void packer_reset(struct packer *packer);
void packer_deinit(struct packer *packer);

static inline bool packer_is_full(const struct packer *packer)
{
	return packer->size >= PIECE_USUAL_SIZE;
}
