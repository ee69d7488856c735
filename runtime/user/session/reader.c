// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/reader.h"

#include "lib/base/failure.h"
#include "runtime/user/session/backlog.h"
#include "runtime/user/session/control.h"
#include "runtime/user/session/definer.h"
#include "runtime/user/stream/items.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* Under a flood the rings are never empty, so a failed write must be noticed between batches. */
enum {
	RECORDS_PER_BATCH = 16384,
	LONGEST_HOLD_MILLISECONDS = 1000,
};

struct reader {
	struct loaded_module *module;
	const struct stream_consumer *consumer;
	struct definer *definer;
	bool can_wait; /* for the name of a frame */
	bool has_timed_events;
	bool is_catching_up; /* on the stacks of timed events, which keeps no record waiting */
	GThread *thread;
	int stop_event;
	bool stop_sent;
	struct backlog backlog;
	GMutex mutex;
	GCond progress;
	/* The mutex guards these two, and `progress` tells of a change in either. */
	uint64_t records_written;
	int64_t held_until; /* a monotonic time, or 0 if the output is not held */
};

static void ask_for_stop_if(struct reader *reader, bool must_stop)
{
	const struct spile_status *status = rings_status(&reader->module->rings);

	if (!reader->stop_sent &&
	    (must_stop || __atomic_load_n(&status->stop_wanted, __ATOMIC_RELAXED)))
		reader->stop_sent = !eventfd_write(reader->stop_event, 1);
}

/*
 * Sends the timed events that come next, up to a batch of them, and adds them to `count`. Returns
 * false if it stopped at a record of another kind, or at a backlog, which must go first.
 */
static bool send_timed(struct reader *reader, uint32_t *count)
{
	struct rings *rings = &reader->module->rings;
	const struct spile_record *record;

	if (reader->backlog.size)
		return false;
	for (; *count < RECORDS_PER_BATCH && (record = rings_peek(rings)); ++*count) {
		if (!definer_send_if_timed(reader->definer, record))
			return false;
		rings_consume(rings, record);
	}
	return true;
}

/* Returns whether the next record must wait its turn in the backlog. */
static bool send_while_catching_up(struct reader *reader)
{
	uint32_t count = 0;
	const bool were_all_timed = send_timed(reader, &count);

	reader->consumer->flush(reader->consumer->data);
	return !were_all_timed;
}

/* The stream must wait for a frame's name, to stay in order, but the rings and exit() do not. */
static bool drain_while_waiting(void *data)
{
	struct reader *reader = data;

	if (!reader->is_catching_up || send_while_catching_up(reader))
		backlog_fill(&reader->backlog, &reader->module->rings);
	ask_for_stop_if(reader, false);
	return true;
}

static bool send_in_place(struct reader *reader)
{
	struct rings *rings = &reader->module->rings;
	const struct spile_record *record = rings_peek(rings);

	if (record) {
		definer_send_event(reader->definer, record);
		rings_consume(rings, record);
	}
	return record;
}

/* While the record's frames are being named, its ring may be drained and filled again. */
static bool send_copy(struct reader *reader)
{
	g_autofree struct spile_record *record =
		backlog_take(&reader->backlog, &reader->module->rings);

	if (record)
		definer_send_event(reader->definer, record);
	return record;
}

/* Returns whether the batch ended because there were no more records. */
static bool drain_batch(struct reader *reader)
{
	const bool can_wait = reader->can_wait;

	for (uint32_t count = 0; count < RECORDS_PER_BATCH; count++) {
		if (reader->has_timed_events)
			send_timed(reader, &count);
		if (!(can_wait ? send_copy(reader) : send_in_place(reader)))
			return true;
	}
	return false;
}

/* Timed events go on meanwhile, so a capture stays up to date however slow a frame is to name. */
static void catch_up(struct reader *reader)
{
	reader->is_catching_up = true;
	while (definer_catch_up(reader->definer))
		drain_while_waiting(reader);
	reader->is_catching_up = false;
}

static void report_progress(struct reader *reader, uint64_t records_written)
{
	g_mutex_lock(&reader->mutex);
	reader->records_written = records_written;
	g_cond_broadcast(&reader->progress);
	g_mutex_unlock(&reader->mutex);
}

static void wait_while_held(struct reader *reader)
{
	g_mutex_lock(&reader->mutex);
	while (reader->held_until &&
	       g_cond_wait_until(&reader->progress, &reader->mutex, reader->held_until))
		;
	g_mutex_unlock(&reader->mutex);
}

static void *read_until_finished(void *data)
{
	struct reader *reader = data;
	const struct rings *rings = &reader->module->rings;
	const struct spile_status *status = rings_status(rings);

	for (;;) {
		const bool finished = __atomic_load_n(&status->finished, __ATOMIC_ACQUIRE);
		const bool empty = drain_batch(reader);

		wait_while_held(reader);
		catch_up(reader);

		const bool healthy = reader->consumer->flush(reader->consumer->data) &&
				     !rings_have_failed(rings);

		ask_for_stop_if(reader, !healthy);
		/* Progress costs a system call, and only begin's output is waited for. */
		if (reader->records_written <
		    __atomic_load_n(&status->records_after_begin, __ATOMIC_RELAXED))
			report_progress(reader, rings_have_failed(rings) ?
							UINT64_MAX :
							rings->next_sequence -
								reader->backlog.records.length);
		if (empty && finished)
			return NULL;
		if (empty && !reader->backlog.size)
			control_wait(reader->module->control, rings->next_sequence);
	}
}

struct reader *reader_start(struct loaded_module *module, const struct metadata *metadata,
			    struct symbolizer *symbolizer, const struct stream_consumer *consumer)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->module = module;
	reader->consumer = consumer;
	reader->definer = definer_create(module->control, metadata, symbolizer, consumer);
	reader->can_wait = symbolizer_can_wait(symbolizer);
	reader->has_timed_events = metadata->stack_needs & SPILE_NEEDS_TIMELINE;
	reader->stop_event = eventfd(0, EFD_CLOEXEC);
	g_mutex_init(&reader->mutex);
	g_cond_init(&reader->progress);
	symbolizer_set_wait_hook(symbolizer, (struct wait_hook){ drain_while_waiting, reader });
	reader->thread = g_thread_new("spile-run", read_until_finished, reader);
	return reader;
}

bool reader_finish(struct reader *reader, GError **error)
{
	g_thread_join(reader->thread);

	const bool is_damaged = reader->module->rings.damaged;
	const int mapping_error = reader->module->rings.mapping_error;

	definer_destroy(reader->definer);
	close(reader->stop_event);
	g_cond_clear(&reader->progress);
	g_mutex_clear(&reader->mutex);
	g_free(reader);
	if (mapping_error)
		return fail(error, "cannot map the buffer of a CPU that came online: %s",
			    g_strerror(mapping_error));
	return !is_damaged ||
	       fail(error, "the module is damaged: its records do not match its metadata");
}

int reader_stop_event(const struct reader *reader)
{
	return reader->stop_event;
}

void reader_hold(struct reader *reader, bool is_held)
{
	g_mutex_lock(&reader->mutex);
	reader->held_until = is_held ? g_get_monotonic_time() +
					       LONGEST_HOLD_MILLISECONDS * G_TIME_SPAN_MILLISECOND :
				       0;
	g_cond_broadcast(&reader->progress);
	g_mutex_unlock(&reader->mutex);
}

void reader_wait_for_begin_output(struct reader *reader)
{
	const uint64_t wanted = rings_status(&reader->module->rings)->records_after_begin;

	g_mutex_lock(&reader->mutex);
	while (reader->records_written < wanted)
		g_cond_wait(&reader->progress, &reader->mutex);
	g_mutex_unlock(&reader->mutex);
}
