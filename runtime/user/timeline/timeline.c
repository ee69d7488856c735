// SPDX-License-Identifier: GPL-2.0-or-later
/* A timeline's storage, and the checking and sorting of its events. */
#include "lib/base/text.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/timeline/builder.h"

enum {
	MOST_CPUS = 16384,
	GROWTH_DIVISOR = 8,
	LEAST_GROWTH = 4,
	/* The rest of the memory is for the stacks, and for the answer. */
	MEMORY_SHARE_MB = 768,
	BYTES_OF_A_TEXT = 64, /* beside its letters */
};

/* About 36 years. Sums of a few such times cannot overflow. */
#define LATEST_TIME (INT64_C(1) << 60)

static const uint32_t row_sizes[TIMELINE_TABLES] = {
	[TABLE_RUNS] = sizeof(struct run_row),	     [TABLE_WAITS] = sizeof(struct wait_row),
	[TABLE_SAMPLES] = sizeof(struct sample_row), [TABLE_SYSCALLS] = sizeof(struct named_row),
	[TABLE_BLOCK_IO] = sizeof(struct named_row), [TABLE_INTERRUPTS] = sizeof(struct named_row),
	[TABLE_MARKS] = sizeof(struct named_row),    [TABLE_PROGRAMS] = sizeof(struct program_row),
	[TABLE_PATH] = sizeof(struct step_row),
};

/* Traced programs choose the texts, and collisions of g_str_hash() are easy to make. */
struct timeline *timeline_create(struct selection selection, uint32_t tables)
{
	struct arena *arena = arena_create();
	struct timeline *timeline = ARENA_NEW(arena, struct timeline);
	struct builder *builder = ARENA_NEW(arena, struct builder);

	*builder = (struct builder){ g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
				     g_hash_table_new(text_hash, g_str_equal),
				     g_array_new(FALSE, TRUE, sizeof(struct cpu)),
				     .most_size = memory_limit_scale(MEMORY_SHARE_MB) << 20 };
	*timeline = (struct timeline){
		arena,
		selection,
		tables,
		.owners = g_array_new(FALSE, FALSE, sizeof(struct timeline_owner)),
		.texts = g_ptr_array_new(),
		.builder = builder,
	};
	g_ptr_array_add(timeline->texts, NULL);
	builder->idle = thread_create(timeline, 0);

	struct timeline_owner *idle = timeline_owner(timeline, NO_OWNER);

	idle->process = idle->name = timeline_intern(timeline, "idle", strlen("idle"));
	idle->is_known = idle->is_reported = idle->is_kernels = true;
	return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
	struct builder *builder = timeline->builder;

	LIST_FOR_EACH(thread, timeline->threads) {
		for (enum timeline_table table = 0; table < TIMELINE_TABLES; table++)
			g_free(thread->rows[table] ? thread->rows[table]->data : NULL);
		g_clear_pointer(&((struct followed_thread *)thread)->holds, g_array_unref);
	}
	g_hash_table_unref(builder->threads);
	g_hash_table_unref(builder->processes);
	g_hash_table_unref(builder->text_numbers);
	g_array_unref(builder->cpus);
	g_array_unref(timeline->owners);
	g_ptr_array_unref(timeline->texts);
	arena_destroy(timeline->arena);
}

uint32_t timeline_intern(struct timeline *timeline, const char *bytes, size_t size)
{
	struct builder *builder = timeline->builder;
	char raw[SPILE_LONGEST_TIMED_TEXT + 1];

	size = MIN(size, SPILE_LONGEST_TIMED_TEXT);
	memcpy(raw, bytes, size);
	raw[size] = '\0';

	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->text_numbers, raw));

	if (known)
		return known;

	g_autofree char *printable = text_printable(raw);

	g_hash_table_insert(builder->text_numbers, arena_strdup(timeline->arena, raw),
			    GUINT_TO_POINTER(timeline->texts->len));
	g_ptr_array_add(timeline->texts, arena_strdup(timeline->arena, printable));
	builder->size += BYTES_OF_A_TEXT;
	return timeline->texts->len - 1;
}

static void grow(struct timeline *timeline, struct rows *rows)
{
	const uint32_t added = rows->capacity / GROWTH_DIVISOR + LEAST_GROWTH;

	rows->capacity += added;
	rows->data = g_realloc_n(rows->data, rows->capacity, rows->row_size);
	timeline->builder->size += (uint64_t)added * rows->row_size;
}

void timeline_add_row(struct timeline *timeline, enum timeline_table table, const void *row)
{
	const struct row *head = row;
	const struct selection *selection = &timeline->selection;

	if (!(timeline->tables & TABLE_BIT(table)) || head->end < selection->since ||
	    (is_timed_as_a_whole(table) ? head->end : head->start) > selection->until)
		return;

	struct rows **rows = &timeline_owner(timeline, head->owner)->thread->rows[table];

	if (!*rows)
		*rows = arena_copy(timeline->arena, &(struct rows){ .row_size = row_sizes[table] },
				   sizeof(**rows));
	if ((*rows)->len == (*rows)->capacity)
		grow(timeline, *rows);
	memcpy((*rows)->data + (size_t)(*rows)->len++ * (*rows)->row_size, row, (*rows)->row_size);
}

void timeline_start_at(struct timeline *timeline, int64_t time)
{
	if (timeline->event_count)
		return;
	timeline->origin = time;
	timeline->builder->has_origin = time > 0 && time <= LATEST_TIME;
}

static void take_start(struct timeline *timeline, const struct spile_timed_item *header)
{
	timeline->has_started = true;
	timeline->recorded = (uint32_t)header->other;
	timeline->sample_rate = header->second;
	timeline->real_start =
		CLAMP(header->first, 0, 4 * LATEST_TIME) + timeline->origin - header->time;
}

static void take_named(struct timeline *timeline, enum timeline_table table,
		       const struct event *event, int64_t number)
{
	const struct spile_timed_item *header = event->header;

	if (timeline->tables & TABLE_BIT(table))
		timeline_add_row(timeline, table,
				 &(struct named_row){
					 event->time - CLAMP(header->first, 0, LATEST_TIME),
					 event->time, event->thread->kept.owner,
					 timeline_intern(timeline, event->text, header->text_size),
					 number, header->cpu });
}

/* A mark that starts or stops the recording is sent by that trigger, and perhaps by its exec. */
static void take_mark(struct timeline *timeline, const struct event *event)
{
	const struct rows *marks = event->thread->kept.rows[TABLE_MARKS];
	const struct timeline_owner *owner = timeline_owner(timeline, event->thread->kept.owner);

	if (!marks || strcmp(timeline_text(timeline, owner->process), SPILE_MARK_PROGRAM) != 0)
		take_named(timeline, TABLE_MARKS, event, 0);
}

/* These are the events of a thread that is on the event's CPU. */
static void take_from_running(struct timeline *timeline, const struct event *event)
{
	const struct spile_timed_item *header = event->header;
	const uint32_t owner = event->thread->kept.owner;

	if (event->thread != event->cpu->running)
		note_running(timeline, event);
	switch ((enum spile_timed_kind)header->kind) {
	case SPILE_TIMED_STOP:
		timeline->stopper = owner;
		timeline->stop_time = event->time;
		timeline->builder->has_stopped = true;
		break;
	case SPILE_TIMED_THREAD:
		take_introduction(timeline, event);
		break;
	case SPILE_TIMED_SWITCH:
		take_switch(timeline, event);
		break;
	case SPILE_TIMED_WAKE:
		take_wake(timeline, event);
		break;
	case SPILE_TIMED_FOUND_WAITING:
		take_found_waiting(timeline, event);
		break;
	case SPILE_TIMED_DEADLINE:
		event->thread->wait.deadline = CLAMP(header->first, 0, 4 * LATEST_TIME);
		break;
	case SPILE_TIMED_SAMPLE:
		timeline_add_row(timeline, TABLE_SAMPLES,
				 &(struct sample_row){ event->time, event->time, owner,
						       (int32_t)header->stack, header->cpu });
		break;
	case SPILE_TIMED_FORK:
		take_fork(timeline, event);
		break;
	case SPILE_TIMED_EXEC:
		take_exec(timeline, event);
		break;
	case SPILE_TIMED_EXIT:
		take_exit(timeline, event);
		break;
	case SPILE_TIMED_MARK:
		take_mark(timeline, event);
		break;
	case SPILE_TIMED_SYSCALL:
		note_call(event);
		take_named(timeline, TABLE_SYSCALLS, event, header->second);
		break;
	case SPILE_TIMED_INTERRUPT:
		take_named(timeline, TABLE_INTERRUPTS, event, header->other);
		break;
	default:
		break;
	}
}

static bool is_valid(const struct spile_timed_item *header)
{
	const bool is_departure =
		header->kind == SPILE_TIMED_SWITCH || header->kind == SPILE_TIMED_FOUND_WAITING;

	return header->cpu < MOST_CPUS && header->time >= 0 && header->time <= LATEST_TIME &&
	       header->stack == (int32_t)header->stack &&
	       (!is_departure || ((uint64_t)header->first < SPILE_DEPARTURES &&
				  (uint64_t)header->second <= SPILE_WAIT_SLEEP)) &&
	       (header->kind != SPILE_TIMED_WAKE || (uint64_t)header->first < SPILE_WAKE_CAUSES);
}

/* After the stop, the script looks at the threads that sent nothing, which are on no CPU. */
static void take_after_stop(struct timeline *timeline, struct event *event)
{
	event->time = timeline->length;
	event->thread = thread_living(timeline, event->header->thread);
	if (event->header->kind == SPILE_TIMED_FOUND_WAITING)
		take_found_waiting(timeline, event);
	else if (event->header->kind == SPILE_TIMED_MARK)
		take_mark(timeline, event);
	else if (event->header->kind == SPILE_TIMED_THREAD &&
		 !timeline_owner(timeline, event->thread->kept.owner)->is_known)
		take_introduction(timeline, event);
}

bool timeline_take(struct timeline *timeline, const struct timed_item *item)
{
	struct builder *builder = timeline->builder;
	const struct spile_timed_item *header = &item->header;

	if (!is_valid(header))
		return false;
	timeline->is_too_large |= builder->size + arena_size(timeline->arena) > builder->most_size;
	if (timeline->is_too_large)
		return true;
	if (!builder->has_origin) {
		timeline->origin = header->time;
		builder->has_origin = true;
	}
	if (header->cpu >= builder->cpus->len)
		g_array_set_size(builder->cpus, header->cpu + 1);
	timeline->event_count++;

	struct event event = { header, item->text, header->time - timeline->origin,
			       .cpu = &g_array_index(builder->cpus, struct cpu, header->cpu) };

	if (header->kind == SPILE_TIMED_LOSS) {
		take_loss(timeline, &event);
		return true;
	}
	if (builder->has_stopped) {
		take_after_stop(timeline, &event);
		return true;
	}
	/* What a flight recorder kept of older events only sets the scene. */
	timeline->counts[header->kind] += event.time >= 0;
	event.time = MAX(event.time, 0);
	timeline->length = MAX(timeline->length, event.time);
	event.cpu->latest = event.time;
	if (header->kind == SPILE_TIMED_START) {
		take_start(timeline, header);
	} else if (header->kind == SPILE_TIMED_BLOCK_IO) {
		event.thread = thread_latest(timeline, header->thread);
		timeline_owner(timeline, event.thread->kept.owner)->is_reported = true;
		take_named(timeline, TABLE_BLOCK_IO, &event, header->other);
	} else {
		event.thread = thread_living(timeline, header->thread);
		take_from_running(timeline, &event);
	}
	return true;
}

/* `process` is printable, and no longer than the kernel keeps a name. */
static bool is_chosen(const struct timeline *timeline, const struct timeline_owner *owner,
		      const char *process)
{
	const struct selection *selection = &timeline->selection;

	if (!selection_names_threads(selection))
		return owner->is_reported;
	return (!process || !strcmp(timeline_text(timeline, owner->process), process)) &&
	       (!selection->pid || owner->pid == selection->pid) &&
	       (!selection->tid || owner->tid == selection->tid);
}

void timeline_finish(struct timeline *timeline)
{
	struct selection *selection = &timeline->selection;
	g_autofree char *process = text_as_process_name(selection->process);

	LIST_FOR_EACH(thread, timeline->threads)
		end_open_row(timeline, (struct followed_thread *)thread, timeline->length);
	end_programs(timeline);
	selection->until = MAX(MIN(selection->until, timeline->length), selection->since);
	timeline->cpu_count = timeline->builder->cpus->len;
	for (uint32_t i = 0; i < timeline->owners->len; i++)
		timeline_owner(timeline, i)->is_chosen =
			is_chosen(timeline, timeline_owner(timeline, i), process);
}

const char *wait_cause_name(const struct wait_row *wait)
{
	static const char *const names[SPILE_WAKE_CAUSES] = {
		[SPILE_WOKEN_BY_THREAD] = "thread", [SPILE_WOKEN_BY_TIMER] = "timer",
		[SPILE_WOKEN_BY_DISK] = "disk",	    [SPILE_WOKEN_BY_NETWORK] = "network",
		[SPILE_WOKEN_BY_DEVICE] = "device", [SPILE_WOKEN_BY_INTERRUPT] = "interrupt",
	};

	if (wait->flags & WAIT_IS_FIRST)
		return "fork";
	switch (wait->departure) {
	case SPILE_LEFT_RUNNABLE:
		return "preemption";
	case SPILE_LEFT_FOR_IO:
		return "disk";
	case SPILE_LEFT_HELD:
		return "spile";
	default:
		return wait->flags & WAIT_WAS_WOKEN ? names[wait->cause] : "unknown";
	}
}
