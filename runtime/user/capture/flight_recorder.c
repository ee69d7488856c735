// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/flight_recorder.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/window.h"
#include "runtime/user/stream/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct flight_recorder {
	const struct run_options *options;
	char *path; /* with its links followed, so that the file is replaced and not a link */
	struct window *window;
	bool has_pieces;
	/* The thread of the latest snapshot owns `snapshot` while `is_writing`, which is atomic. */
	GThread *thread;
	struct piece_list snapshot;
	int is_writing;
};

static bool check_replaceable(const char *path, const char *given_path, GError **error)
{
	g_autofree char *trial = g_strconcat(path, ".XXXXXX", NULL);
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return fail(
			error,
			"cannot write the capture %s: --keep-last replaces it, so it must be a regular file",
			given_path);

	auto_close int descriptor = g_mkstemp_full(trial, O_WRONLY | O_CLOEXEC, 0600);

	if (descriptor < 0)
		return fail_errno(error, "cannot write the capture %s", given_path);
	unlink(trial);
	return true;
}

struct flight_recorder *flight_recorder_create(const struct run_options *options, GError **error)
{
	g_autofree char *path =
		realpath(options->record_path, NULL) ?: g_strdup(options->record_path);

	if (!check_replaceable(path, options->record_path, error))
		return NULL;

	struct flight_recorder *recorder = g_new0(struct flight_recorder, 1);

	recorder->options = options;
	recorder->path = g_steal_pointer(&path);
	recorder->window =
		window_create(options->kept_microseconds, (uint64_t)options->kept_megabytes << 20);
	return recorder;
}

void flight_recorder_destroy(struct flight_recorder *recorder)
{
	g_clear_pointer(&recorder->thread, g_thread_join);
	window_destroy(recorder->window);
	g_free(recorder->path);
	g_free(recorder);
}

void flight_recorder_add(struct flight_recorder *recorder, struct capture_piece *piece)
{
	recorder->has_pieces = true;
	window_add(recorder->window, piece);
}

static void gather(struct flight_recorder *recorder, struct piece_list *capture)
{
	piece_list_init(capture);

	const int64_t covered = window_add_to(recorder->window, capture);

	if (covered >= 0)
		notice("%s holds only the last %.1f seconds, which filled its %" PRId64
		       " MB; --keep-last TIME,MEGABYTES allows more",
		       recorder->options->record_path, (double)covered / G_USEC_PER_SEC,
		       recorder->options->kept_megabytes);
}

static bool write_pieces(FILE *out, const void *data, GError **error G_GNUC_UNUSED)
{
	const GPtrArray *pieces = data;
	uint64_t offset = sizeof(capture_header);

	fwrite(&capture_header, sizeof(capture_header), 1, out);
	for (guint i = 0; i < pieces->len && !ferror(out); i++) {
		const struct capture_piece *piece = pieces->pdata[i];
		const struct piece_header header = piece_header_at(piece, offset);

		fwrite(&header, sizeof(header), 1, out);
		fwrite(piece->stored, 1, header.stored_size, out);
		offset += piece_file_size(piece);
	}
	return true;
}

/* Frees the list. */
static bool replace_file(const char *path, struct piece_list *capture, GError **error)
{
	piece_list_end_piece(capture);

	const bool ok = result_replace(path, write_pieces, capture->pieces, error);

	piece_list_deinit(capture);
	return ok;
}

static void *write_snapshot(void *data)
{
	struct flight_recorder *recorder = data;
	g_autoptr(GError) error = NULL;

	replace_file(recorder->path, &recorder->snapshot, &error);
	g_atomic_int_set(&recorder->is_writing, false);
	if (error)
		notice("%s; the run goes on", error->message);
	else
		notice("wrote a snapshot to %s", recorder->options->record_path);
	return NULL;
}

/* Once tracing has stopped, the run's own END may have come, and its file is about to be written.
 */
void flight_recorder_snapshot(struct flight_recorder *recorder)
{
	const struct stream_consumer consumer = piece_list_consumer(&recorder->snapshot);
	const struct stream_end end = { .has_started = true };
	const struct outcome_record outcome = { .is_snapshot = true };

	if (window_has_stopped(recorder->window))
		return;
	if (!recorder->has_pieces || g_atomic_int_get(&recorder->is_writing)) {
		notice("wrote no snapshot, since %s",
		       recorder->has_pieces ? "the last one is still being written" :
					      "the run has not begun");
		return;
	}
	g_clear_pointer(&recorder->thread, g_thread_join);
	gather(recorder, &recorder->snapshot);
	stream_send(&consumer, STREAM_LOSSES, NULL, 0, NULL, 0);
	stream_send(&consumer, STREAM_END, &end, sizeof(end), NULL, 0);
	stream_send(&consumer, CAPTURE_OUTCOME, &outcome, sizeof(outcome), NULL, 0);
	g_atomic_int_set(&recorder->is_writing, true);
	recorder->thread = g_thread_new("spile-run", write_snapshot, recorder);
}

bool flight_recorder_finish(struct flight_recorder *recorder, GError **error)
{
	struct piece_list capture;

	g_clear_pointer(&recorder->thread, g_thread_join);
	if (!recorder->has_pieces)
		return true;
	gather(recorder, &capture);
	return replace_file(recorder->path, &capture, error);
}
