// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/piece_list.h"

void piece_list_init(struct piece_list *list)
{
	*list = (struct piece_list){ .pieces = g_ptr_array_new_with_free_func(piece_release) };
}

void piece_list_deinit(struct piece_list *list)
{
	g_ptr_array_unref(list->pieces);
	packer_deinit(&list->open);
}

static void append(struct piece_list *list, struct capture_piece *piece)
{
	g_ptr_array_add(list->pieces, piece);
	list->size += piece_file_size(piece);
}

void piece_list_end_piece(struct piece_list *list)
{
	if (!list->open.size)
		return;

	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	append(list, piece_compress(zstd, &list->open));
	ZSTD_freeCCtx(zstd);
	packer_reset(&list->open);
}

void piece_list_add_record(struct piece_list *list, const struct spile_record *record)
{
	packer_add(&list->open, record);
	if (packer_is_full(&list->open))
		piece_list_end_piece(list);
}

static bool take(void *list, const struct spile_record *record)
{
	piece_list_add_record(list, record);
	return true;
}

struct stream_consumer piece_list_consumer(struct piece_list *list)
{
	return (struct stream_consumer){ .take = take, .data = list };
}

void piece_list_add_piece(struct piece_list *list, struct capture_piece *piece)
{
	piece_list_end_piece(list);
	append(list, g_atomic_rc_box_acquire(piece));
}

void piece_list_add_list(struct piece_list *list, struct piece_list *other)
{
	piece_list_end_piece(other);
	for (guint i = 0; i < other->pieces->len; i++)
		piece_list_add_piece(list, other->pieces->pdata[i]);
}
