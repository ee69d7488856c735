/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records that are kept in memory, as pieces. */
#pragma once

#include "runtime/user/capture/piece.h"

struct piece_list {
	GPtrArray *pieces; /* of struct capture_piece, each with a reference */
	struct packer open; /* the records that come after those */
	uint64_t size; /* of the pieces, in a file */
};

void piece_list_init(struct piece_list *list);
void piece_list_deinit(struct piece_list *list);

void piece_list_add_record(struct piece_list *list, const struct spile_record *record);
/* A consumer that adds each record. It has no flush. */
struct stream_consumer piece_list_consumer(struct piece_list *list);
/* Ends the open piece, so that `pieces` has every record. */
void piece_list_end_piece(struct piece_list *list);
/* Both share the pieces, and copy none. */
void piece_list_add_piece(struct piece_list *list, struct capture_piece *piece);
void piece_list_add_list(struct piece_list *list, struct piece_list *other);
