// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns switches and wake-ups into each thread's runs and waits. */
#include "runtime/user/timeline/builder.h"

enum {
	MOST_HOLDS_SEARCHED = 1024
};

void split_run(struct timeline *timeline, struct followed_thread *thread, int64_t time)
{
	if (thread->state != THREAD_RUNNING || time <= thread->since)
		return;
	timeline_add_row(timeline, TABLE_RUNS,
			 &(struct run_row){ thread->since, time, thread->kept.owner, thread->cpu });
	if (thread->process)
		thread->process->program.cpu_time +=
			timeline_clamp(timeline, time) - timeline_clamp(timeline, thread->since);
	thread->since = time;
}

static void add_hold(struct timeline *timeline, struct followed_thread *thread, int64_t start,
		     int64_t end)
{
	const struct row hold = { start, end, thread->kept.owner };

	if (!thread->holds)
		thread->holds = g_array_new(FALSE, FALSE, sizeof(hold));
	g_array_append_val(thread->holds, hold);
	timeline->builder->size += sizeof(hold);
}

static int64_t time_held_since(const struct followed_thread *thread, int64_t since, int64_t now)
{
	const uint32_t count = thread->holds ? thread->holds->len : 0;
	int64_t total = 0;

	for (uint32_t back = 1; back <= MIN(count, MOST_HOLDS_SEARCHED); back++) {
		const struct row *hold = &g_array_index(thread->holds, struct row, count - back);

		if (hold->end <= since)
			break;
		total = MIN(total + hold->end - MAX(hold->start, since), now - since);
	}
	return total;
}

/* A wait that ends at time 0 is one that a flight recorder kept from before its window. */
static void end_wait(struct timeline *timeline, struct followed_thread *thread, int64_t time)
{
	struct wait_row *wait = &thread->wait;

	wait->end = thread->since = MAX(time, thread->since);
	wait->owner = thread->kept.owner;
	if (!(wait->flags & WAIT_WAS_WOKEN))
		wait->woken = wait->departure == SPILE_LEFT_RUNNABLE ? wait->start : wait->end;
	wait->woken = CLAMP(wait->woken, wait->start, wait->end);
	if (wait->departure == SPILE_LEFT_HELD)
		add_hold(timeline, thread, wait->start, wait->woken);
	if (wait->end)
		timeline_add_row(timeline, TABLE_WAITS, wait);
	*wait = (struct wait_row){ 0 };
}

/* The thread's state is then unknown, since no event ended the row. */
void end_open_row(struct timeline *timeline, struct followed_thread *thread, int64_t time)
{
	if (thread->state == THREAD_RUNNING) {
		struct cpu *cpu = &g_array_index(timeline->builder->cpus, struct cpu, thread->cpu);

		split_run(timeline, thread, time);
		if (cpu->running == thread)
			cpu->running = NULL;
	} else if (thread->state == THREAD_WAITING) {
		thread->wait.flags |= WAIT_HAS_NO_END;
		end_wait(timeline, thread, time);
	}
	if (thread->state != THREAD_ENDED)
		thread->state = THREAD_LOST;
	thread->is_silent = false;
}

static void start_run(struct timeline *timeline, struct followed_thread *thread,
		      const struct event *event, int64_t time)
{
	event->cpu->running = thread;
	if (thread == timeline->builder->idle)
		return;
	thread->state = THREAD_RUNNING;
	thread->since = MAX(time, thread->since);
	thread->cpu = event->header->cpu;
}

/*
 * The thread has been on this CPU since the recording began, or else its switch was lost. Either
 * way it came after the CPU's last switch or loss, and only a run before any loss is sure to have
 * begun then.
 */
void note_running(struct timeline *timeline, const struct event *event)
{
	struct followed_thread *thread = event->thread, *other = event->cpu->running;
	const int64_t since = other ? event->time : event->cpu->since;

	if (!(timeline->recorded & SPILE_RECORDS_SWITCHES))
		return;
	if (other && other != timeline->builder->idle)
		end_open_row(timeline, other, event->time);
	if (thread->state == THREAD_WAITING && thread->wait.flags & WAIT_BEGAN_UNSEEN && !since)
		thread->wait = (struct wait_row){ 0 };
	else if (thread != timeline->builder->idle)
		end_open_row(timeline, thread, since);
	start_run(timeline, thread, event, since);
}

/* A wake-up can overtake the switch that it undoes, so the open wait may have one already. */
static void leave_cpu(struct timeline *timeline, const struct event *event)
{
	const struct spile_timed_item *header = event->header;
	struct followed_thread *thread = event->thread;
	struct wait_row *wait = &thread->wait;

	split_run(timeline, thread, event->time);
	if (header->first == SPILE_LEFT_FOR_GOOD) {
		thread->state = THREAD_ENDED;
		return;
	}
	if (header->first == SPILE_LEFT_RUNNABLE)
		*wait = (struct wait_row){ .deadline = wait->deadline,
					   .flags = wait->flags & WAIT_FOLLOWS_FORK };
	thread->state = THREAD_WAITING;
	wait->start = thread->since;
	wait->departure = (uint8_t)header->first;
	wait->kind = (uint8_t)header->second;
	wait->stack = (int32_t)header->stack;
	if (!event->time)
		wait->flags |= WAIT_BEGAN_UNSEEN;
	if (header->first != SPILE_LEFT_BLOCKED || wait->kind < SPILE_WAIT_CONDITION)
		return;
	if (thread->is_silent && wait->kind == SPILE_WAIT_INPUT)
		wait->flags |= WAIT_FOLLOWS_SILENCE;
	thread->is_silent = timeline->tables & TABLE_BIT(TABLE_PATH) &&
			    timeline->recorded & SPILE_RECORDS_SYSCALLS;
}

void note_call(const struct event *event)
{
	static const char *const silent_calls[] = {
		"poll",		 "ppoll",	 "select", "pselect6",	   "epoll_wait",
		"epoll_pwait",	 "epoll_pwait2", "read",   "readv",	   "recvmsg",
		"recvfrom",	 "wait4",	 "waitid", "rt_sigreturn", "rt_sigprocmask",
		"clock_gettime", "getpid",
	};
	const size_t size = event->header->text_size;

	for (size_t i = 0; event->thread->is_silent && i < G_N_ELEMENTS(silent_calls); i++)
		if (strlen(silent_calls[i]) == size && !memcmp(silent_calls[i], event->text, size))
			return;
	event->thread->is_silent = false;
}

static void open_unseen_wait(struct followed_thread *thread, enum spile_departure departure)
{
	thread->state = THREAD_WAITING;
	thread->wait = (struct wait_row){ .departure = departure, .flags = WAIT_BEGAN_UNSEEN };
}

/* A thread that is preempted just after it has set its timer still has that deadline to come. */
static void come_to_cpu(struct timeline *timeline, struct followed_thread *thread, int64_t time)
{
	if (thread->state == THREAD_UNSEEN && timeline->recorded & SPILE_RECORDS_WAKEUPS &&
	    !timeline->losses.count)
		open_unseen_wait(thread, SPILE_LEFT_RUNNABLE);
	if (thread->state != THREAD_WAITING) {
		end_open_row(timeline, thread, time);
		return;
	}

	const int64_t deadline =
		thread->wait.departure == SPILE_LEFT_RUNNABLE ? thread->wait.deadline : 0;

	end_wait(timeline, thread, time);
	thread->wait.deadline = deadline;
}

void take_switch(struct timeline *timeline, const struct event *event)
{
	const struct followed_thread *idle = timeline->builder->idle;

	if (!(timeline->recorded & SPILE_RECORDS_SWITCHES))
		return;
	if (event->thread != idle)
		leave_cpu(timeline, event);

	struct followed_thread *next = thread_living(timeline, event->header->other);

	if (next != idle)
		come_to_cpu(timeline, next, event->time);
	start_run(timeline, next, event, event->time);
	event->cpu->since = event->time;
}

/* A thread that waits for another loses whatever that one loses to Spile. */
static void pass_holds(struct timeline *timeline, const struct event *event,
		       struct followed_thread *woken)
{
	struct wait_row *wait = &woken->wait;
	const int64_t held = time_held_since(event->thread, wait->start, event->time);

	if (held <= 0 || wait->kind == SPILE_WAIT_SLEEP || wait->departure == SPILE_LEFT_HELD)
		return;
	wait->held_microseconds = (uint32_t)MIN(held / 1000, UINT32_MAX);
	add_hold(timeline, woken, event->time - held, event->time);
}

/* Of several wake-ups the last counts, since an earlier one found the thread still running. */
void take_wake(struct timeline *timeline, const struct event *event)
{
	const struct spile_timed_item *header = event->header;
	struct followed_thread *woken = thread_living(timeline, header->other);
	struct wait_row *wait = &woken->wait;
	const bool is_by_thread = header->first == SPILE_WOKEN_BY_THREAD;

	if (woken == timeline->builder->idle || (woken == event->thread && is_by_thread))
		return;
	event->thread->is_silent &= !is_by_thread;
	if (woken->state == THREAD_UNSEEN)
		open_unseen_wait(woken, SPILE_LEFT_BLOCKED);
	if (woken->state == THREAD_LOST) {
		woken->state = THREAD_WAITING;
		woken->since = MAX(woken->since, event->time);
		*wait = (struct wait_row){ woken->since, .departure = SPILE_LEFT_BLOCKED };
	}
	if (woken->state == THREAD_WAITING && wait->departure == SPILE_LEFT_RUNNABLE)
		return;
	wait->flags |= WAIT_WAS_WOKEN;
	wait->woken = event->time;
	wait->cause = (uint8_t)header->first;
	wait->waker = is_by_thread ? event->thread->kept.owner : NO_OWNER;
	wait->device =
		header->text_size ? timeline_intern(timeline, event->text, header->text_size) : 0;
	if (is_by_thread && woken->state == THREAD_WAITING)
		pass_holds(timeline, event, woken);
}

/* Until it is introduced, the child goes by its parent's names. */
void take_fork(struct timeline *timeline, const struct event *event)
{
	const int32_t tid = event->header->other;
	struct followed_thread *former =
		g_hash_table_lookup(timeline->builder->threads, GINT_TO_POINTER(tid));

	if (!tid || former == event->thread)
		return;
	if (former)
		end_open_row(timeline, former, event->time);

	struct followed_thread *child = thread_create(timeline, tid);
	const uint32_t forker = event->thread->kept.owner;
	const struct timeline_owner *parent = timeline_owner(timeline, forker);
	struct timeline_owner *owner = timeline_owner(timeline, child->kept.owner);

	owner->process = parent->process;
	owner->name = parent->name;
	owner->is_reported = parent->is_reported;
	event->thread->wait.flags |= WAIT_FOLLOWS_FORK;
	child->kept.parent = &event->thread->kept;
	child->kept.born = child->since = event->time;
	if (!(timeline->recorded & SPILE_RECORDS_SWITCHES))
		return;
	child->state = THREAD_WAITING;
	child->wait = (struct wait_row){ event->time, .woken = event->time, .waker = forker,
					 .departure = SPILE_LEFT_BLOCKED,
					 .flags = WAIT_IS_FIRST | WAIT_WAS_WOKEN };
}

/* The event is of the open wait, or else of the one that the thread has just left. */
void take_found_waiting(struct timeline *timeline, const struct event *event)
{
	struct followed_thread *thread = event->thread;
	const struct rows *waits = thread->kept.rows[TABLE_WAITS];

	if (thread->state == THREAD_UNSEEN && thread != timeline->builder->idle &&
	    !timeline->losses.count)
		open_unseen_wait(thread, (enum spile_departure)event->header->first);

	struct wait_row *wait = thread->state == THREAD_WAITING ? &thread->wait :
				waits ? &g_array_index(waits, struct wait_row, waits->len - 1) :
					NULL;

	if (!wait || wait->stack || !(wait->flags & WAIT_BEGAN_UNSEEN))
		return;
	wait->stack = (int32_t)event->header->stack;
	wait->kind = (uint8_t)event->header->second;
}

/* The lost records may have had switches, so the CPU's run ends at its last event. */
void take_loss(struct timeline *timeline, const struct event *event)
{
	struct cpu *cpu = event->cpu;
	const uint64_t total = (uint64_t)event->header->first;
	const struct timeline_loss loss = { event->time > 0 ? cpu->latest : event->time,
					    event->time, total - cpu->lost_records };

	if (total <= cpu->lost_records)
		return;
	cpu->lost_records = total;
	LIST_APPEND(timeline->arena, timeline->losses, loss);
	if (timeline->builder->has_stopped || event->time <= 0)
		return;
	if (cpu->running && cpu->running != timeline->builder->idle)
		end_open_row(timeline, cpu->running, cpu->latest);
	cpu->running = NULL;
	cpu->since = event->time;
}
