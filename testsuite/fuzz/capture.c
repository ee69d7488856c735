// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A capture, through its reader, the presentation, the reports and the critical path.
 *
 * A changed byte would never get past zstd and the checksums. So unless the input starts as a
 * capture does, it is a byte that chooses a report and then the contents of a piece, which is
 * compressed here. That piece is also replayed as a flight recorder would have dropped it.
 */
#include "lib/base/files.h"
#include "runtime/user/capture/prelude.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/unpack.h"
#include "runtime/user/cli/replay.h"
#include "runtime/user/timeline/critical_path.h"
#include "testsuite/fuzz/targets.h"

enum {
	/* Writing a report is slow, so most values of the first byte choose none. */
	REPORT_CHOICES = 32,
	MOST_PATHS = 4,
};

static void replay_file(GBytes *file, enum report_format format)
{
	g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = format < REPORT_FORMATS ? g_dir_make_tmp(NULL, NULL) : NULL;
	const struct run_options options = { .output_path = "/dev/null", .reports = reports };

	if (folder)
		g_ptr_array_add(reports,
				g_strconcat(folder, "/report", report_endings[format], NULL));

	struct replay *replay = replay_create(&options, "capture", NULL);
	const struct stream_consumer consumer = replay_consumer(replay);

	replay_present(replay, file, &consumer, NULL);
	if (folder)
		tree_remove(folder);
}

static void replay_pieces(struct piece_list *list, enum report_format format)
{
	GByteArray *bytes = g_byte_array_new();

	piece_list_end_piece(list);
	g_byte_array_append(bytes, (const guint8 *)&capture_header, sizeof(capture_header));
	for (guint i = 0; i < list->pieces->len; i++) {
		const struct capture_piece *piece = list->pieces->pdata[i];
		const struct piece_header header = piece_header_at(piece, bytes->len);

		g_byte_array_append(bytes, (const guint8 *)&header, sizeof(header));
		g_byte_array_append(bytes, piece->stored, header.stored_size);
	}

	g_autoptr(GBytes) file = g_byte_array_free_to_bytes(bytes);

	replay_file(file, format);
	piece_list_deinit(list);
}

static void take_timed_items(struct timeline *timeline, const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct timed_item item;

	while (body_take_uint32(&body) == SPILE_TIMED_FORMAT && item_take_timed(&body, &item))
		timeline_take(timeline, &item);
}

/* Only spile-report follows a critical path, so no replay reaches that code. */
static void walk_timeline(const struct capture_piece *piece)
{
	struct unpacker *unpacker = unpacker_create();
	struct timeline *timeline = timeline_create(WHOLE_RUN, ALL_TABLES);

	unpacker_open(unpacker, piece);
	for (const struct spile_record *record; (record = unpacker_next(unpacker));)
		take_timed_items(timeline, record);
	timeline_finish(timeline);
	for (uint32_t i = 0; i < MIN(timeline->threads.count, MOST_PATHS); i++)
		critical_path_find(timeline, timeline->threads.items[i], timeline->length);
	timeline_destroy(timeline);
	unpacker_destroy(unpacker);
}

static void replay_contents(const uint8_t *contents, size_t size, enum report_format format)
{
	static ZSTD_CCtx *zstd;
	struct prelude *prelude = prelude_create();
	struct piece_list whole, dropped;

	zstd = zstd ?: ZSTD_createCCtx();

	struct capture_piece *piece =
		piece_compress(zstd, &(struct packer){ (uint8_t *)contents, .size = size });

	piece_list_init(&whole);
	piece_list_add_piece(&whole, piece);
	replay_pieces(&whole, format);

	piece_list_init(&dropped);
	prelude_absorb(prelude, piece);
	prelude_add_to(prelude, &dropped);
	replay_pieces(&dropped, REPORT_FORMATS);

	walk_timeline(piece);
	prelude_destroy(prelude);
	piece_release(piece);
}

void fuzz_capture(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) file = g_bytes_new_static(data, size);

	if (!size || capture_is_one(file))
		replay_file(file, REPORT_FORMATS);
	else
		replay_contents(data + 1, size - 1, MIN(data[0] % REPORT_CHOICES, REPORT_FORMATS));
}
