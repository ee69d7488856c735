// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The search walks back in time from the end, along one thread at a time. Where that thread ran,
 * or waited for a CPU, a device or a timer, the time is a step of the path. Where it waited for
 * another thread, the walk takes a detour through the one that woke it. At a thread's birth, the
 * walk goes on in its parent.
 *
 * The hard choice comes when a detour reaches the moment at which its waiter blocked.
 *
 *     waiter   ---- A ----|...... blocked ......|----
 *     waker    ---- B --------------------------|
 *
 * If the waiter had just sent a request, A is on the path, and B is whatever a server did for
 * others. If the waker had long been at this work, B is on the path, and A had time to spare. No
 * event shows a request to a thread that is awake already. So the walk returns to A unless it has
 * evidence for B:
 *
 * - The waker descends from the waiter's process, and is ending, or has not woken the waiter
 *   since its exec. So what was awaited is the whole of its life so far.
 * - A few wake-ups lead back from B to an earlier one by the waiter, and since then the waiter has
 *   mostly been blocked, or the detour has. So that earlier wake-up was the request.
 *
 * An event loop is also woken by things that it was not waiting for, and then waits again in the
 * same place. Two rules keep those from being blamed:
 *
 * - If A is such a short turn of a loop and cannot have been a request, the detour goes on through
 *   the wait before it, and the choice is made there. It was no request if it made no call that
 *   sends anything, or if the waker slept through it.
 * - Where a timer ends a wait, earlier waits in that place with the same deadline were for that
 *   timer too, whatever woke them, and all that time is one step.
 */
#include "runtime/user/timeline/critical_path.h"

#include "runtime/user/timeline/stretches.h"

enum {
	MOST_DETOURS = 64, /* that are open at once */
	/* These bound each search for evidence. */
	MOST_WAKE_UPS_FOLLOWED = 4,
	MOST_ROWS_SEARCHED = 256,
	MOST_ANCESTORS = 64,
	/* A loop turns its deadline into a length for each wait, which rounds it and takes time. */
	DEADLINE_SLACK = 10 * 1000 * 1000,
};

struct detour {
	const struct wait_row *wait; /* that the waker ended */
	const struct wait_row *earliest; /* of the waits that are taken to be for the same thing */
};

struct walk {
	struct timeline *timeline;
	const struct thread *thread;
	int64_t time; /* all after this is accounted for */
	struct stretch stretch; /* of the thread, and good while it starts before `time` */
	struct detour detours[MOST_DETOURS]; /* the outermost first */
	uint32_t detour_count;
	uint32_t
		moves; /* since the last step. Lost events can make wake-ups go round in a circle */
	uint32_t passed_waiter; /* the owner of the last detour that the walk did not return from */
};

static const struct thread *thread_of(const struct walk *walk, const struct wait_row *wait)
{
	return timeline_owner(walk->timeline, wait->owner)->thread;
}

static int32_t pid_of(const struct walk *walk, uint32_t owner)
{
	return timeline_owner(walk->timeline, owner)->pid;
}

/* To come to a waiter by any way ends its detour, and those within it. */
static void move_to(struct walk *walk, const struct thread *thread)
{
	for (uint32_t i = 0; i < walk->detour_count; i++)
		if (thread_of(walk, walk->detours[i].wait) == thread)
			walk->detour_count = i;
	walk->thread = thread;
	walk->stretch.start = INT64_MAX;
	if (pid_of(walk, thread->owner) == pid_of(walk, walk->passed_waiter))
		walk->passed_waiter = NO_OWNER;
}

static bool descends_from(const struct walk *walk, const struct thread *thread, int32_t pid)
{
	for (uint32_t i = 0; i < MOST_ANCESTORS && thread->parent; i++) {
		thread = thread->parent;
		if (pid_of(walk, thread->owner) == pid)
			return true;
	}
	return false;
}

/* A parent that spawns a program first waits, in a place of its own, to hear of the exec. */
static bool awaits_a_whole_life(const struct walk *walk, const struct wait_row *wait)
{
	const struct thread *waiter = thread_of(walk, wait);
	const struct thread *waker = awaited_thread(walk->timeline, wait);
	const uint32_t count = rows_before(waiter, TABLE_WAITS, wait->start);

	if (!descends_from(walk, waker, pid_of(walk, wait->owner)))
		return false;
	if (waker->exit_time <= wait->woken)
		return true;
	for (uint32_t back = 1; back <= count; back++) {
		const struct wait_row *earlier = thread_wait(waiter, count - back);

		if (earlier->woken < MAX(waker->born, waker->exec_time))
			break;
		if (back > MOST_ROWS_SEARCHED ||
		    (awaited_thread(walk->timeline, earlier) == waker &&
		     (earlier->start > waker->exec_time || earlier->stack == wait->stack)))
			return false;
	}
	return true;
}

/*
 * Returns when the waiter last set the walk's thread going, or -1 if a few wake-ups do not show
 * that. One timer may be a part of the work, but a second is a server's way of polling.
 */
static int64_t find_request(const struct walk *walk, const struct thread *waiter)
{
	const struct thread *thread = walk->thread;
	uint32_t wake_ups = 0, timers = 0;
	int64_t time = walk->time;

	for (uint32_t i = 0; i < MOST_ROWS_SEARCHED && thread != waiter; i++) {
		const struct stretch stretch = stretch_before(thread, time);
		const struct wait_row *wait =
			stretch.activity == ACTIVITY_BLOCKED ? stretch.wait : NULL;
		const struct thread *cause = stretch.activity == ACTIVITY_UNBORN ? thread->parent :
					     wait ? awaited_thread(walk->timeline, wait) :
						    NULL;

		if (stretch.activity == ACTIVITY_UNKNOWN ||
		    (cause && ++wake_ups > MOST_WAKE_UPS_FOLLOWED))
			return -1;
		if (wait && is_ended_by_timer(wait) &&
		    (timers++ || (time != walk->time && wait->kind != SPILE_WAIT_SLEEP)))
			return -1;
		thread = cause ?: thread;
		time = cause ? time : stretch.start;
	}
	return thread == waiter ? time : -1;
}

static bool was_mostly_blocked(const struct thread *thread, int64_t since, int64_t until)
{
	const uint32_t count = rows_before(thread, TABLE_WAITS, until);
	int64_t blocked = 0;

	for (uint32_t back = 1; back <= MIN(count, MOST_ROWS_SEARCHED); back++) {
		const struct wait_row *wait = thread_wait(thread, count - back);

		if (wait->woken <= since)
			break;
		blocked += MIN(wait->woken, until) - MAX(wait->start, since);
	}
	return blocked > (until - since) / 2;
}

/* The walk has come to the start of the detour's wait. */
static bool should_pass_waiter(const struct walk *walk, const struct wait_row *wait)
{
	const struct thread *waiter = thread_of(walk, wait);

	if (awaits_a_whole_life(walk, wait))
		return true;

	const int64_t request = find_request(walk, waiter);

	return request >= 0 &&
	       (stretch_before(walk->thread, walk->time).activity == ACTIVITY_BLOCKED ||
		was_mostly_blocked(waiter, request, walk->time));
}

/* Returns the wait before the waiter's last turn, if that turn cannot have been the request. */
static const struct wait_row *wait_before_idle_turn(const struct walk *walk, struct detour detour)
{
	const struct thread *waiter = thread_of(walk, detour.wait);
	const struct wait_row *later = detour.earliest, *earlier = NULL;
	const uint32_t count = rows_before(waiter, TABLE_WAITS, later->start);

	for (uint32_t back = 1; !earlier && back <= MIN(count, MOST_ROWS_SEARCHED); back++)
		if (may_be_idle(thread_wait(waiter, count - back)))
			earlier = thread_wait(waiter, count - back);
	if (!earlier || earlier->stack != later->stack ||
	    later->start - earlier->end >= earlier->woken - earlier->start)
		return NULL;

	const struct stretch waker =
		stretch_before(awaited_thread(walk->timeline, detour.wait), later->start);
	const bool slept_through = waker.activity == ACTIVITY_BLOCKED && may_be_idle(waker.wait) &&
				   !is_ended_by_timer(waker.wait) && waker.start <= earlier->end;

	return later->flags & WAIT_FOLLOWS_SILENCE || slept_through ? earlier : NULL;
}

/* Of detours that start together, the outermost is decided first. */
static uint32_t latest_detour(const struct walk *walk)
{
	uint32_t latest = 0;

	for (uint32_t i = 1; i < walk->detour_count; i++)
		if (walk->detours[i].earliest->start > walk->detours[latest].earliest->start)
			latest = i;
	return latest;
}

static void decide_detour(struct walk *walk, uint32_t number)
{
	struct detour *detour = &walk->detours[number];
	const struct wait_row *earlier = wait_before_idle_turn(walk, *detour);

	if (earlier) {
		detour->earliest = earlier;
	} else if (should_pass_waiter(walk, detour->wait)) {
		walk->passed_waiter = detour->wait->owner;
		for (walk->detour_count--; number < walk->detour_count; number++)
			walk->detours[number] = walk->detours[number + 1];
	} else {
		move_to(walk, thread_of(walk, detour->wait));
	}
}

/* Returns when the thread first waited for the timer that ended this wait. A turn in which it
 * forked was progress, and not noise. */
static int64_t start_of_timer(const struct thread *thread, const struct wait_row *wait)
{
	uint32_t number = (uint32_t)(wait - thread_wait(thread, 0));
	int64_t start = wait->start;

	for (uint32_t passed = 0; wait->deadline && number && passed < MOST_ROWS_SEARCHED &&
				  !(thread_wait(thread, number)->flags & WAIT_FOLLOWS_FORK);) {
		const struct wait_row *earlier = thread_wait(thread, --number);
		const int64_t later_by = earlier->deadline - wait->deadline;
		const bool is_alike =
			earlier->departure == SPILE_LEFT_BLOCKED && earlier->stack == wait->stack;

		if (is_alike && (!earlier->deadline || later_by > DEADLINE_SLACK))
			break;
		if (is_alike && later_by >= -DEADLINE_SLACK && !is_ended_by_timer(earlier)) {
			start = earlier->start;
			passed = 0;
		} else {
			passed++;
		}
	}
	return start;
}

static const char *state_of(const struct walk *walk)
{
	const struct stretch *stretch = &walk->stretch;

	if (stretch->activity == ACTIVITY_RUNNING)
		return "running";
	if (stretch->activity == ACTIVITY_RUNNABLE)
		return "cpu";
	return stretch->activity == ACTIVITY_BLOCKED &&
			       !awaited_thread(walk->timeline, stretch->wait) ?
		       wait_cause_name(stretch->wait) :
		       "unknown";
}

/* The nearest waiter that is of another process. */
static uint32_t waiter_for(const struct walk *walk, uint32_t owner)
{
	for (uint32_t i = walk->detour_count; i--;)
		if (pid_of(walk, walk->detours[i].wait->owner) != pid_of(walk, owner))
			return walk->detours[i].wait->owner;
	return walk->passed_waiter;
}

static void add_step(struct walk *walk, int64_t start, int32_t stack)
{
	const struct stretch *stretch = &walk->stretch;
	const char *state = state_of(walk);

	if (start >= walk->time)
		return;
	timeline_add_row(walk->timeline, TABLE_PATH,
			 &(struct step_row){ start, walk->time, stretch->owner, stack,
					     timeline_intern(walk->timeline, state, strlen(state)),
					     waiter_for(walk, stretch->owner) });
	walk->time = start;
	walk->moves = 0;
}

/* Each sample stands for the time up to the next one, and the first also for the time before it. */
static void add_running(struct walk *walk, int64_t start)
{
	const struct thread *thread = walk->thread;
	const uint32_t first = rows_before(thread, TABLE_SAMPLES, start);

	for (uint32_t number = rows_before(thread, TABLE_SAMPLES, walk->time); number-- > first;) {
		const struct sample_row *sample =
			&g_array_index(thread->rows[TABLE_SAMPLES], struct sample_row, number);

		add_step(walk, number == first ? start : MAX(sample->start, start), sample->stack);
	}
	add_step(walk, start, 0);
}

/* Takes one step, no further back than `bound`, or else moves to another thread. */
static void step_back(struct walk *walk, int64_t bound)
{
	struct stretch *stretch = &walk->stretch;

	if (stretch->start >= walk->time) {
		*stretch = stretch_before(walk->thread, walk->time);
		if (stretch->activity == ACTIVITY_BLOCKED && is_ended_by_timer(stretch->wait))
			stretch->start = start_of_timer(walk->thread, stretch->wait);
	}

	const struct thread *waker = stretch->activity == ACTIVITY_BLOCKED ?
					     awaited_thread(walk->timeline, stretch->wait) :
					     NULL;

	if (stretch->activity == ACTIVITY_UNBORN) {
		move_to(walk, walk->thread->parent);
	} else if (waker && walk->detour_count < MOST_DETOURS && walk->moves < MOST_DETOURS) {
		walk->moves++;
		walk->detours[walk->detour_count++] =
			(struct detour){ stretch->wait, stretch->wait };
		move_to(walk, waker);
	} else if (stretch->activity == ACTIVITY_RUNNING) {
		add_running(walk, MAX(stretch->start, bound));
	} else {
		add_step(walk, MAX(stretch->start, bound),
			 stretch->wait ? stretch->wait->stack : 0);
	}
}

void critical_path_find(struct timeline *timeline, const struct thread *thread, int64_t time)
{
	const int64_t start = timeline->selection.since;
	struct walk walk = { timeline, .time = time };

	timeline->has_path = true;
	move_to(&walk, thread);
	while (walk.time > start) {
		const uint32_t latest = latest_detour(&walk);
		const int64_t bound =
			walk.detour_count ? walk.detours[latest].earliest->start : start;

		if (bound >= walk.time)
			decide_detour(&walk, latest);
		else
			step_back(&walk, MAX(bound, start));
	}
}
