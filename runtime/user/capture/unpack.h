/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns pieces, which may be hostile, back into records. */
#pragma once

#include "runtime/user/capture/piece.h"
#include "runtime/user/stream/stream.h"

struct unpacker *unpacker_create(void);
void unpacker_destroy(struct unpacker *unpacker);

/* Decompresses the piece whose records are to be read next. Returns false if that fails. */
bool unpacker_open(struct unpacker *unpacker, const struct capture_piece *piece);
/* Returns the piece's next record, which lasts until the next call, or NULL if there is none. */
const struct spile_record *unpacker_next(struct unpacker *unpacker);
/* Whether the records ended because an entry was not valid. */
bool unpacker_has_failed(const struct unpacker *unpacker);
