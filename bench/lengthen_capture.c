// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * lengthen-capture IN OUT SINCE UNTIL REPEATS: copies a capture, and repeats the timed events of
 * one range that many more times. The range is in nanoseconds from the first event. Each repeat
 * and all that follows it is shifted, so that time goes on as in one longer run.
 */
#include "lib/base/files.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/writer.h"
#include "runtime/user/stream/items.h"

#include <stdio.h>

struct lengthener {
	struct stream_consumer writer;
	int64_t since, until, repeats;
	int64_t origin; /* 0 until the first timed event */
	GPtrArray *range; /* copies of the range's records */
	bool is_past_range;
};

/* Returns 0 if the record has no timed item. The bundled `record` never mixes those with others. */
static int64_t time_of(const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct timed_item item;
	const bool is_timed = record->kind == SPILE_RECORD_ITEMS &&
			      body_take_uint32(&body) == SPILE_TIMED_FORMAT &&
			      item_take_timed(&body, &item);

	return is_timed ? item.header.time : 0;
}

static void write_shifted(const struct lengthener *lengthener, const struct spile_record *record,
			  int64_t lengths)
{
	g_autofree struct spile_record *copy = g_memdup2(record, record->size);
	struct body_cursor body = body_of(copy);
	struct timed_item item;

	while (body_take_uint32(&body) && item_take_timed(&body, &item)) {
		item.header.time += lengths * (lengthener->until - lengthener->since);
		memcpy((char *)item.text - sizeof(item.header), &item.header, sizeof(item.header));
	}
	lengthener->writer.take(lengthener->writer.data, copy);
}

static void write_repeats(const struct lengthener *lengthener)
{
	for (int64_t repeat = 1; repeat <= lengthener->repeats; repeat++)
		for (guint i = 0; i < lengthener->range->len; i++)
			write_shifted(lengthener, lengthener->range->pdata[i], repeat);
}

static bool take(void *data, const struct spile_record *record)
{
	struct lengthener *lengthener = data;

	if (!time_of(record))
		return lengthener->writer.take(lengthener->writer.data, record);
	lengthener->origin = lengthener->origin ?: time_of(record);

	const int64_t time = time_of(record) - lengthener->origin;

	if (time >= lengthener->until && !lengthener->is_past_range) {
		write_repeats(lengthener);
		lengthener->is_past_range = true;
	}
	if (time >= lengthener->since && !lengthener->is_past_range)
		g_ptr_array_add(lengthener->range, g_memdup2(record, record->size));
	write_shifted(lengthener, record, lengthener->is_past_range ? lengthener->repeats : 0);
	return true;
}

static bool accept_record(void *data G_GNUC_UNUSED, const struct spile_record *record G_GNUC_UNUSED)
{
	return true;
}

static bool accept_flush(void *data G_GNUC_UNUSED)
{
	return true;
}

static bool lengthen(GBytes *file, struct capture_store *store, struct lengthener *lengthener,
		     GError **error)
{
	struct capture_writer *writer =
		capture_writer_create(store, (struct capture_events){ -1, -1 });

	lengthener->writer = capture_writer_consumer(
		writer, (struct stream_consumer){ accept_record, accept_flush, NULL });
	capture_writer_start(writer);

	const bool ok = capture_read(
		file, &(struct stream_consumer){ take, accept_flush, lengthener }, error);

	return capture_writer_finish(writer, 0, NULL, ok ? error : NULL) && ok;
}

int main(int argc, char **argv)
{
	if (argc != 6) {
		fputs("usage: lengthen-capture IN OUT SINCE UNTIL REPEATS\n", stderr);
		return 2;
	}

	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) range = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GBytes) file = file_read(argv[1], &error);
	const struct run_options options = { .record_path = argv[2] };
	struct capture_store *store = file ? capture_store_open(&options, &error) : NULL;
	struct lengthener lengthener = { .since = g_ascii_strtoll(argv[3], NULL, 10),
					 .until = g_ascii_strtoll(argv[4], NULL, 10),
					 .repeats = g_ascii_strtoll(argv[5], NULL, 10),
					 .range = range };

	if (store) {
		lengthen(file, store, &lengthener, &error);
		capture_store_close(store);
	}
	if (error)
		fprintf(stderr, "lengthen-capture: %s\n", error->message);
	return error != NULL;
}
