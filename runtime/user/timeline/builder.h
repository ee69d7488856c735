/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder share while a timeline takes its events. */
#pragma once

#include "runtime/user/timeline/timeline.h"

enum thread_state {
	THREAD_UNSEEN, /* nothing has shown what it is doing */
	THREAD_RUNNING,
	THREAD_WAITING,
	THREAD_LOST, /* events were lost while it ran */
	THREAD_ENDED,
};

/* A process, and the program that it runs now. */
struct process {
	struct program_row program;
	bool has_ended;
};

/* A thread with its open row. Every struct thread of a timeline is the start of one of these. */
struct followed_thread {
	struct thread kept; /* what the finished timeline has of it */
	enum thread_state state;
	int64_t since; /* when it took that state. No later time of the thread is earlier */
	uint32_t cpu; /* while it is running */
	/* The open wait. While the thread is running, this gathers what precedes the next one: its
	 * deadline, and a wake-up that overtook the switch. */
	struct wait_row wait;
	bool is_silent; /* as WAIT_FOLLOWS_SILENCE says */
	struct process *process; /* or NULL until it is introduced */
	GArray *holds; /* of struct row: the time that it has lost to Spile; or NULL */
};

struct cpu {
	struct followed_thread *running; /* NULL if that is not known */
	int64_t since; /* its last switch, or when events were last lost on it */
	int64_t latest; /* the time of its last event */
	uint64_t lost_records;
};

struct builder {
	GHashTable *threads, *processes; /* by their ids: the latest that had each */
	GHashTable *text_numbers;
	GArray *cpus; /* of struct cpu */
	struct followed_thread *idle;
	bool has_origin, has_stopped;
	uint64_t size, most_size; /* in bytes, beside the arena's */
};

/* An event, with its time counted from the start, and with the thread that it names. */
struct event {
	const struct spile_timed_item *header;
	const char *text;
	int64_t time;
	struct followed_thread *thread;
	struct cpu *cpu;
};

/* threads.c */

struct followed_thread *thread_create(struct timeline *timeline, int32_t tid);
/* The latest thread of that id, even if it has ended. One is made if there has been none. */
struct followed_thread *thread_latest(struct timeline *timeline, int32_t tid);
/* As thread_latest(), but the id of a thread that has ended now means a new one. */
struct followed_thread *thread_living(struct timeline *timeline, int32_t tid);
void take_introduction(struct timeline *timeline, const struct event *event);
void take_exec(struct timeline *timeline, const struct event *event);
void take_exit(struct timeline *timeline, const struct event *event);
void end_programs(struct timeline *timeline);

/* scheduling.c */

/* Notes that the event's thread is on the event's CPU, in case no switch has said so. */
void note_running(struct timeline *timeline, const struct event *event);
/* Ends the open run of a running thread at that time, and opens the next. */
void split_run(struct timeline *timeline, struct followed_thread *thread, int64_t time);
void take_switch(struct timeline *timeline, const struct event *event);
void take_wake(struct timeline *timeline, const struct event *event);
/* Notes whether the system call may have told another thread something. */
void note_call(const struct event *event);
void take_fork(struct timeline *timeline, const struct event *event);
void take_found_waiting(struct timeline *timeline, const struct event *event);
void take_loss(struct timeline *timeline, const struct event *event);
void end_open_row(struct timeline *timeline, struct followed_thread *thread, int64_t time);
