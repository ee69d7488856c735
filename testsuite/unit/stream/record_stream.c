// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * record-stream --record FILE [--keep-last TIME]  saves the records of stdin as they come
 * record-stream CAPTURE                           writes a capture's records to stdout
 *
 * The records simply follow each other. Like the live source, this makes no call while no record
 * comes. Three made-up kinds stand for what else happens to a live run.
 */
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/writer.h"

#include <signal.h>
#include <sys/eventfd.h>

enum happening {
	PROBES_ARMED = 0x1000,
	TRACING_STOPPED,
	SNAPSHOT_WANTED,
};

static bool take_operand(int code G_GNUC_UNUSED, const char *value, void *path,
			 GError **error G_GNUC_UNUSED)
{
	*(const char **)path = value;
	return true;
}

static bool print_record(void *data G_GNUC_UNUSED, const struct spile_record *record)
{
	return fwrite(record, record->size, 1, stdout);
}

static bool ignore_record(void *data G_GNUC_UNUSED, const struct spile_record *record G_GNUC_UNUSED)
{
	return true;
}

static bool flush(void *data G_GNUC_UNUSED)
{
	return !fflush(stdout);
}

/* Each record gets a block of exactly its size, so that ASan sees a read past its end. */
static struct spile_record *read_record(void)
{
	struct spile_record head;

	if (!fread(&head, sizeof(head), 1, stdin))
		return NULL;

	struct spile_record *record = g_malloc(head.size);

	*record = head;
	g_assert(fread(record + 1, 1, head.size - sizeof(head), stdin) == head.size - sizeof(head));
	return record;
}

static bool save(struct capture_store *store, GError **error)
{
	auto_close int snapshot = eventfd(0, 0);
	struct capture_writer *writer =
		capture_writer_create(store, (struct capture_events){ -1, snapshot });
	const struct stream_consumer consumer = capture_writer_consumer(
		writer, (struct stream_consumer){ ignore_record, flush, NULL });
	bool goes_on = true;

	for (struct spile_record *record; goes_on && (record = read_record()); g_free(record)) {
		if (record->kind == PROBES_ARMED)
			capture_writer_start(writer);
		else if (record->kind == TRACING_STOPPED)
			capture_writer_mark_stop(writer);
		else if (record->kind == SNAPSHOT_WANTED)
			eventfd_write(snapshot, 1);
		else
			goes_on = consumer.take(consumer.data, record) &&
				  consumer.flush(consumer.data);
	}
	return capture_writer_finish(writer, 0, NULL, error);
}

static bool run(const struct run_options *options, const char *path, GError **error)
{
	if (path) {
		g_autoptr(GBytes) file = file_read(path, error);

		return file &&
		       capture_read(file, &(struct stream_consumer){ print_record, flush, NULL },
				    error);
	}

	struct capture_store *store = capture_store_open(options, error);
	const bool ok = store && save(store, error);

	g_clear_pointer(&store, capture_store_close);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct option no_long_options[] = { { 0 } };
	static const struct foreign_option no_foreign_options[] = { { .name = NULL } };
	const char *path = NULL;
	const struct option_set own = { "",	      no_long_options, no_foreign_options,
					take_operand, &path,	       NULL };
	g_autoptr(GError) error = NULL;
	struct run_options options;

	g_set_prgname("record-stream");
	/* A limit on the size of files then stands for a full disk. */
	signal(SIGXFSZ, SIG_IGN);

	const bool ok = run_options_parse(&options, &own, argc, argv, &error) &&
			run(&options, path, &error);

	run_options_deinit(&options);
	if (error)
		notice("%s", error->message);
	return !ok;
}
