/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A run's timed events, rebuilt as what each thread was doing at each moment.
 *
 * A thread's life is a sequence of runs, when it is on a CPU, and waits, when it is not:
 *
 *        run          wait                               run
 *     ---------|..... blocked .....|... runnable ...|---------
 *            start               woken             end
 *
 * Each thread keeps its own rows of each table, in the order of their ends. A row names an owner,
 * which is the thread under the names that it had then. Times are nanoseconds from the start of
 * the recording. Rows that lie wholly outside the chosen range are not kept, but a row that crosses
 * an end of it is kept whole, and a reader clamps its times.
 *
 * Events can be lost, so nothing assumes that they pair up. Time that they do not account for is in
 * no row, or in a wait whose cause is not known.
 */
#pragma once

#include "runtime/user/report/profiles.h"
#include "runtime/user/stream/items.h"

enum timeline_table {
	TABLE_RUNS, /* of struct run_row */
	TABLE_WAITS, /* of struct wait_row */
	TABLE_SAMPLES, /* of struct sample_row */
	TABLE_SYSCALLS, /* this and the next three are of struct named_row */
	TABLE_BLOCK_IO,
	TABLE_INTERRUPTS,
	TABLE_MARKS,
	TABLE_PROGRAMS, /* of struct program_row */
	TABLE_PATH, /* of struct step_row, once critical_path_find() has run */
	TIMELINE_TABLES
};

#define TABLE_BIT(table) (1U << (table))
#define ALL_TABLES (TABLE_BIT(TIMELINE_TABLES) - 1)

/* Such work counts, with its whole length, in a range that it ends in. */
static inline bool is_timed_as_a_whole(enum timeline_table table)
{
	return table == TABLE_SYSCALLS || table == TABLE_BLOCK_IO || table == TABLE_INTERRUPTS;
}

/* The number of the owner that stands for an idle CPU, and for no thread. */
enum {
	NO_OWNER = 0
};

/* Every row starts with these. */
#define ROW_HEAD            \
	int64_t start, end; \
	uint32_t owner

struct row {
	ROW_HEAD;
};

struct run_row {
	ROW_HEAD;
	uint32_t cpu;
};

enum wait_flag {
	WAIT_BEGAN_UNSEEN = 1, /* before the recording, so `start` is only the recording's */
	WAIT_IS_FIRST = 2, /* it is that of a new thread, and `waker` forked it */
	WAIT_WAS_WOKEN = 4, /* `woken`, `cause` and `waker` are known */
	WAIT_HAS_NO_END = 8, /* `end` is the recording's, or where events were lost */
	/* Since its last idle wait, the thread is known to have told no other thread anything. Only
	 * a timeline that keeps TABLE_PATH works this out. */
	WAIT_FOLLOWS_SILENCE = 16,
	WAIT_FOLLOWS_FORK = 32, /* the thread forked in the run before it */
};

struct wait_row {
	ROW_HEAD;
	int32_t stack; /* an id, or 0 */
	int64_t woken; /* `start` for a thread that stayed runnable, and `end` if it is not known */
	int64_t deadline; /* when the wait would have timed out, by any clock, or 0 */
	uint32_t waker; /* an owner */
	uint32_t device; /* a text: the one that woke the thread */
	uint32_t held_microseconds; /* that the waker lost to Spile meanwhile */
	uint8_t departure; /* enum spile_departure */
	uint8_t kind; /* enum spile_wait_kind, if there is a stack */
	uint8_t cause; /* enum spile_wake_cause */
	uint8_t flags; /* of enum wait_flag */
};

struct sample_row {
	ROW_HEAD;
	int32_t stack;
	uint32_t cpu;
};

struct named_row {
	ROW_HEAD;
	uint32_t name; /* a text */
	int64_t number; /* a call's result, a disk's operation, or an interrupt's level */
	uint32_t cpu;
};

/* A process, from its fork or an exec to its exit or its next exec. A fork and the first exec
 * after it make one row. */
struct program_row {
	ROW_HEAD;
	int32_t parent; /* a process's id */
	int64_t exec_time; /* if it has a command */
	int64_t cpu_time; /* within the chosen range */
	uint32_t command; /* a text, or 0 if no exec was seen */
	uint32_t ending; /* a text, or 0 if no end was seen */
	bool has_start;
};

/* A stretch of the critical path. */
struct step_row {
	ROW_HEAD;
	int32_t stack;
	uint32_t state; /* a text */
	uint32_t awaited_by; /* the owner that waited for this one, or NO_OWNER */
};

/* Unlike a GArray, which doubles, this keeps little spare room to count against the memory limit.
 */
struct rows {
	char *data;
	uint32_t len, capacity, row_size;
};

struct thread {
	uint32_t number; /* in the timeline's `threads` */
	uint32_t owner; /* the latest */
	const struct thread *parent; /* that forked it, or NULL if that was not seen */
	int64_t born; /* if it has a parent */
	int64_t exec_time; /* of its latest program, or 0 */
	int64_t exit_time; /* or INT64_MAX */
	struct rows *rows[TIMELINE_TABLES]; /* each is NULL until it has a row */
};

struct timeline_owner {
	struct thread *thread;
	int32_t pid, tid;
	uint32_t process, name, command; /* texts */
	bool is_known; /* the thread has been introduced, so the names are its own */
	bool is_reported; /* the run covered it, so it has more than its scheduling */
	bool is_kernels;
	bool is_chosen;
};

/* Records that one CPU lost, at some time from `start` to `end`. */
struct timeline_loss {
	int64_t start, end;
	uint64_t records;
};

/* What a user asks about. With no process, pid or tid, that is all that the run covered. */
struct selection {
	int64_t since, until; /* `until` is INT64_MAX for the end */
	const char *process; /* or NULL */
	int32_t pid, tid; /* or 0 */
};

#define WHOLE_RUN ((struct selection){ .until = INT64_MAX })

static inline bool selection_names_threads(const struct selection *selection)
{
	return selection->process || selection->pid || selection->tid;
}

struct timeline {
	struct arena *arena;
	struct selection selection; /* once finished, `until` is at most `length` */
	uint32_t tables; /* the bits of those whose rows are kept */
	LIST(struct thread *) threads;
	GArray *owners; /* of struct timeline_owner */
	GPtrArray *texts; /* printable. Text 0 is NULL */
	LIST(struct timeline_loss) losses;
	uint64_t event_count, counts[SPILE_TIMED_KINDS];
	uint32_t cpu_count;

	bool has_started; /* the fields from here to `length` are known */
	uint32_t recorded; /* the bits of enum spile_recorded */
	int64_t sample_rate;
	int64_t origin; /* the start of the recording, by the events' clock */
	int64_t real_start; /* the same, in nanoseconds since the Unix epoch */
	int64_t length;
	uint32_t stopper; /* the owner in which the recording stopped, or NO_OWNER */
	int64_t stop_time;
	bool is_too_large; /* it passed the memory limit at `length`, and took no more events */
	bool has_path; /* the critical path has been found */
	const char *path_note; /* for a page: where that path ends, or why there is none */

	struct builder *builder;
};

/* `tables` has the bits of those that are wanted. */
struct timeline *timeline_create(struct selection selection, uint32_t tables);
void timeline_destroy(struct timeline *timeline);

/* Says, before any event, that the events up to that time are not all that happened. */
void timeline_start_at(struct timeline *timeline, int64_t time);
/* Returns false for an event that is not valid. */
bool timeline_take(struct timeline *timeline, const struct timed_item *item);
/* Ends the rows that are still open, and chooses the owners. Only now may the rows be read. */
void timeline_finish(struct timeline *timeline);

/* Returns the number of a text, which is made printable. */
uint32_t timeline_intern(struct timeline *timeline, const char *bytes, size_t size);
/* Adds a row to its owner's thread, if its table and its times are wanted. */
void timeline_add_row(struct timeline *timeline, enum timeline_table table, const void *row);

static inline struct timeline_owner *timeline_owner(const struct timeline *timeline,
						    uint32_t number)
{
	return &g_array_index(timeline->owners, struct timeline_owner, number);
}

static inline const char *timeline_text(const struct timeline *timeline, uint32_t number)
{
	return timeline->texts->pdata[number];
}

static inline int64_t timeline_clamp(const struct timeline *timeline, int64_t time)
{
	return CLAMP(time, timeline->selection.since, timeline->selection.until);
}

static inline uint32_t thread_row_count(const struct thread *thread, enum timeline_table table)
{
	return thread->rows[table] ? thread->rows[table]->len : 0;
}

/* Visits a thread's rows of one table, as pointers to that type. */
#define THREAD_FOR_EACH_ROW(type, row, thread, table)                                              \
	for (const type *row = (thread)->rows[table] ? (const void *)(thread)->rows[table]->data : \
						       NULL,                                       \
			*row##_end = row ? row + (thread)->rows[table]->len : NULL;                \
	     row != row##_end; row++)

/* What a wait was for, in a word: "disk", "timer", "thread" and so on. */
const char *wait_cause_name(const struct wait_row *wait);
