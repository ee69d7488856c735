// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * present-stream [--run-commands] [--define] [--copy FILE] [spile-run's options] FILE...
 *
 * A source that reads the stream from a file, in which the records simply follow each other, and
 * gives it to the real presentation. With --define, the events go through the live source's definer
 * first, which asks made_up_module.c about them. With several files, each is a run of its own.
 * --copy saves the records that the presentation is given.
 */
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/output/presentation.h"
#include "runtime/user/session/definer.h"
#include "runtime/user/stream/records.h"

enum {
	OPTION_RUN_COMMANDS = RUN_OPTION_FIRST_FREE,
	OPTION_DEFINE,
	OPTION_COPY,
};

struct arguments {
	struct run_options run;
	enum command_policy commands;
	bool defines;
	const char *copy_path;
	GPtrArray *paths;
};

static bool take_option(int code, const char *value, void *data, GError **error G_GNUC_UNUSED)
{
	struct arguments *arguments = data;

	if (code == OPTION_RUN_COMMANDS)
		arguments->commands = COMMANDS_RUN;
	else if (code == OPTION_DEFINE)
		arguments->defines = true;
	else if (code == OPTION_COPY)
		arguments->copy_path = value;
	else
		g_ptr_array_add(arguments->paths, (char *)value);
	return true;
}

/* Each record gets a block of exactly its size, so that ASan sees a read past its end. */
static struct spile_record *next_record(struct body_cursor *file)
{
	struct body_cursor ahead = *file;
	const uint32_t claimed = body_take_uint32(&ahead);
	const size_t size = MAX(claimed, sizeof(struct spile_record));

	return g_memdup2(body_take_bytes(file, size), size);
}

static void send_records(const struct arguments *arguments, GBytes *bytes,
			 const struct stream_consumer *consumer)
{
	const char *start = g_bytes_get_data(bytes, NULL) ?: "";
	struct body_cursor file = { start, start + g_bytes_get_size(bytes), false };
	struct arena *arena = arena_create();
	struct metadata metadata = { .release = NULL };
	struct definer *definer = definer_create(-1, &metadata, NULL, consumer);

	for (struct spile_record *record; (record = next_record(&file)); g_free(record)) {
		if (arguments->defines && record->kind == STREAM_SCRIPT) {
			const struct body_cursor body = body_of(record);
			g_autoptr(GBytes) section = g_bytes_new_static(body.at, body_left(&body));

			metadata_parse(arena, section, &metadata, NULL);
		}
		if (arguments->defines && record->kind < STREAM_SCRIPT)
			definer_send_event(definer, record);
		else
			consumer->take(consumer->data, record);
	}
	definer_destroy(definer);
	arena_destroy(arena);
}

/* A consumer that keeps each record, and passes it on. */
struct copier {
	struct stream_consumer next;
	GByteArray *records;
};

static bool copy_record(void *data, const struct spile_record *record)
{
	struct copier *copier = data;

	g_byte_array_append(copier->records, (const guint8 *)record, record->size);
	return copier->next.take(copier->next.data, record);
}

static bool flush_copier(void *data)
{
	const struct copier *copier = data;

	return copier->next.flush(copier->next.data);
}

static void send_and_copy(const struct arguments *arguments, GBytes *bytes,
			  const struct stream_consumer *consumer)
{
	g_autoptr(GByteArray) records = g_byte_array_new();
	struct copier copier = { *consumer, records };

	send_records(arguments, bytes,
		     &(struct stream_consumer){ copy_record, flush_copier, &copier });
	g_file_set_contents(arguments->copy_path, (const char *)records->data, records->len, NULL);
}

static bool present(const struct arguments *arguments, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) bytes = file_read(path, &error);
	struct sink *sink = bytes ? sink_open(&arguments->run, &error) : NULL;
	bool ok = false;

	if (sink) {
		struct presentation *presentation =
			presentation_create(&arguments->run, sink, arguments->commands);
		const struct stream_consumer consumer = presentation_consumer(presentation);

		if (arguments->copy_path)
			send_and_copy(arguments, bytes, &consumer);
		else
			send_records(arguments, bytes, &consumer);
		ok = presentation_finish(presentation, &error);
		sink_close(sink);
	}
	if (error)
		notice("%s", error->message);
	return ok;
}

int main(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "run-commands", no_argument, NULL, OPTION_RUN_COMMANDS },
		{ "define", no_argument, NULL, OPTION_DEFINE },
		{ "copy", required_argument, NULL, OPTION_COPY },
		{ 0 },
	};
	static const struct foreign_option no_foreign_options[] = { { .name = NULL } };
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	struct arguments arguments = { .commands = COMMANDS_IGNORED, .paths = paths };
	const struct option_set own = { "",	     long_options, no_foreign_options,
					take_option, &arguments,   NULL };
	g_autoptr(GError) error = NULL;

	g_set_prgname("present-stream");

	bool ok = run_options_parse(&arguments.run, &own, argc, argv, &error);

	for (guint i = 0; !error && i < paths->len; i++)
		ok &= present(&arguments, paths->pdata[i]);
	run_options_deinit(&arguments.run);
	if (error)
		notice("%s", error->message);
	return !ok;
}
