// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/capture/writer.h"

#include "lib/base/failure.h"
#include "runtime/user/stream/records.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
	/* No record waits longer than this for its piece to end. */
	LONGEST_PIECE_MILLISECONDS = 400,
	PACKER_COUNT = 8,
};

struct capture_writer {
	struct stream_consumer next;
	struct capture_store *store;
	struct capture_events events;
	GThread *thread; /* NULL until the start */
	int work_event; /* wakes the thread */
	int has_failed; /* atomic */
	uint32_t
		largest_record; /* 0 after one that was too large, so that the capture has no gap */
	/* The mutex guards the rest, but for the waiting packers, which only the thread touches. */
	GMutex mutex;
	GCond has_room;
	struct packer *open;
	/* The packers are a ring. From `saved` up to `ended` they wait, and the next is open. */
	uint64_t saved, ended;
	bool is_finishing;
	struct packer packers[PACKER_COUNT];
};

struct capture_writer *capture_writer_create(struct capture_store *store,
					     struct capture_events events)
{
	struct capture_writer *writer = g_new0(struct capture_writer, 1);

	writer->store = store;
	writer->events = events;
	writer->work_event = eventfd(0, EFD_CLOEXEC);
	writer->largest_record = PACKED_RECORD_LARGEST;
	writer->open = writer->packers;
	g_mutex_init(&writer->mutex);
	g_cond_init(&writer->has_room);
	return writer;
}

static void note_failure(struct capture_writer *writer)
{
	if (g_atomic_int_compare_and_exchange(&writer->has_failed, false, true) &&
	    writer->events.failure >= 0)
		eventfd_write(writer->events.failure, 1);
}

static bool can_end_piece(const struct capture_writer *writer)
{
	return writer->ended - writer->saved < PACKER_COUNT - 1;
}

static void end_piece(struct capture_writer *writer)
{
	writer->open = &writer->packers[++writer->ended % PACKER_COUNT];
}

/* Before the start there is no thread to wait for, but then only a few records come. */
static __attribute__((noinline)) void hand_over_piece(struct capture_writer *writer)
{
	while (writer->thread && !can_end_piece(writer))
		g_cond_wait(&writer->has_room, &writer->mutex);
	if (can_end_piece(writer))
		end_piece(writer);
	eventfd_write(writer->work_event, 1);
}

static inline void pack(struct capture_writer *writer, const struct spile_record *record)
{
	g_mutex_lock(&writer->mutex);
	packer_add(writer->open, record);
	if (packer_is_full(writer->open))
		hand_over_piece(writer);
	g_mutex_unlock(&writer->mutex);
}

static bool save(void *writer, const struct spile_record *record)
{
	pack(writer, record);
	return true;
}

/* A record is saved first, since showing it may block for as long as nobody reads the output. */
static bool take(void *data, const struct spile_record *record)
{
	struct capture_writer *writer = data;

	if (record->size <= writer->largest_record) {
		pack(writer, record);
	} else {
		writer->largest_record = 0;
		note_failure(writer);
	}
	return writer->next.take(writer->next.data, record);
}

static bool flush(void *data)
{
	const struct capture_writer *writer = data;

	return writer->next.flush(writer->next.data) && !g_atomic_int_get(&writer->has_failed);
}

struct stream_consumer capture_writer_consumer(struct capture_writer *writer,
					       struct stream_consumer next)
{
	writer->next = next;
	return (struct stream_consumer){ take, flush, writer };
}

/* The mutex is held, but not while a piece is compressed and stored. */
static void store_waiting_pieces(struct capture_writer *writer, ZSTD_CCtx *zstd)
{
	for (const uint64_t ended = writer->ended; writer->saved < ended; writer->saved++) {
		struct packer *packer = &writer->packers[writer->saved % PACKER_COUNT];

		g_mutex_unlock(&writer->mutex);
		if (!capture_store_add(writer->store, piece_compress(zstd, packer)))
			note_failure(writer);
		packer_reset(packer);
		g_mutex_lock(&writer->mutex);
		g_cond_broadcast(&writer->has_room);
	}
}

/* Returns whether the writer is finishing, in which case nothing is left. */
static bool store_pieces(struct capture_writer *writer, ZSTD_CCtx *zstd, bool with_open_piece)
{
	g_mutex_lock(&writer->mutex);

	const bool is_finishing = writer->is_finishing;

	store_waiting_pieces(writer, zstd);
	if (with_open_piece || is_finishing) {
		if (writer->open->size && can_end_piece(writer))
			end_piece(writer);
		store_waiting_pieces(writer, zstd);
	}
	g_mutex_unlock(&writer->mutex);
	return is_finishing;
}

static bool take_event(const struct pollfd *event)
{
	return event->revents && !eventfd_read(event->fd, &(eventfd_t){ 0 });
}

static void *store_until_finished(void *data)
{
	struct capture_writer *writer = data;
	ZSTD_CCtx *zstd = ZSTD_createCCtx();
	int64_t deadline = 0;

	for (bool is_finished = false; !is_finished;) {
		struct pollfd events[] = { { writer->work_event, POLLIN, 0 },
					   { writer->events.snapshot, POLLIN, 0 } };
		const int64_t left = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;

		if (left > 0)
			poll(events, G_N_ELEMENTS(events), (int)left);
		else
			deadline = g_get_monotonic_time() +
				   LONGEST_PIECE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
		take_event(&events[0]);

		const bool wants_snapshot = take_event(&events[1]);

		is_finished = store_pieces(writer, zstd, left <= 0 || wants_snapshot);
		if (wants_snapshot && !is_finished)
			capture_store_snapshot(writer->store);
	}
	ZSTD_freeCCtx(zstd);
	return NULL;
}

void capture_writer_start(struct capture_writer *writer)
{
	if (!writer)
		return;
	g_mutex_lock(&writer->mutex);
	writer->thread = g_thread_new("spile-run", store_until_finished, writer);
	g_mutex_unlock(&writer->mutex);
}

/* The mark is an empty piece, so the mutex must not be given up between the two endings. */
void capture_writer_mark_stop(struct capture_writer *writer)
{
	if (!writer || !writer->thread)
		return;
	g_mutex_lock(&writer->mutex);
	while (writer->ended - writer->saved >= PACKER_COUNT - 2)
		g_cond_wait(&writer->has_room, &writer->mutex);
	if (writer->open->size)
		end_piece(writer);
	hand_over_piece(writer);
	g_mutex_unlock(&writer->mutex);
}

bool capture_writer_finish(struct capture_writer *writer, int32_t command_status,
			   const char *failure, GError **error)
{
	const struct outcome_record outcome = { command_status, .is_snapshot = false };

	if ((command_status || failure) && writer->largest_record)
		stream_send(&(struct stream_consumer){ .take = save, .data = writer },
			    CAPTURE_OUTCOME, &outcome, sizeof(outcome), failure,
			    strlen(failure ?: ""));
	g_mutex_lock(&writer->mutex);
	writer->is_finishing = true;
	g_mutex_unlock(&writer->mutex);
	eventfd_write(writer->work_event, 1);
	if (writer->thread)
		g_thread_join(writer->thread);

	const bool ok = capture_store_finish(writer->store, error) &&
			(writer->largest_record ||
			 fail(error, "cannot save a record of over %d MB in the capture",
			      PACKED_RECORD_LARGEST >> 20));

	for (uint32_t i = 0; i < PACKER_COUNT; i++)
		packer_deinit(&writer->packers[i]);
	close(writer->work_event);
	g_cond_clear(&writer->has_room);
	g_mutex_clear(&writer->mutex);
	g_free(writer);
	return ok;
}
