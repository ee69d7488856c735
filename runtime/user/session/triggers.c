// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/triggers.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/session/control.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
	/* The machine is idle while, in each window, all its CPUs together are busy for at most a
	 * fifth of the window's length. */
	IDLE_WINDOW = G_USEC_PER_SEC / 4,
	QUIET_PART = 5,
};

/* The kernel knows a file by the path that has no links in it. The file need not exist yet. */
static char *real_path_of(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	char *real = realpath(path, NULL);

	if (real || !strcmp(absolute, "/"))
		return real;

	g_autofree char *folder = g_path_get_dirname(absolute);
	g_autofree char *real_folder = real_path_of(folder);

	return g_build_filename(real_folder ?: folder, strrchr(absolute, '/') + 1, NULL);
}

bool triggers_set(const struct loaded_module *module, const struct job *job, GError **error)
{
	for (uint32_t side = 0; side < SPILE_TRIGGER_SIDES; side++) {
		const struct trigger *trigger = &job->triggers[side];
		g_autofree char *path =
			trigger->kind == SPILE_ON_OPEN ? real_path_of(trigger->text) : NULL;
		const struct spile_set_trigger request = { side, trigger->kind, trigger->key,
							   trigger->count,
							   (uintptr_t)(path ?: trigger->text) };

		if (!control_set_trigger(module->control, request, error))
			return false;
	}
	return true;
}

/* Adds up the "cpu" line of /proc/stat. Waiting for a disk counts as work. */
static int64_t busy_microseconds(int statistics)
{
	enum {
		IDLE_COLUMN = 3,
		COLUMNS = 7
	};
	char line[256] = "", *at = line + strlen("cpu");
	int64_t ticks = 0;

	if (pread(statistics, line, sizeof(line) - 1, 0) < 0)
		return 0;
	for (uint32_t column = 0; column < COLUMNS; column++)
		ticks += g_ascii_strtoll(at, &at, 10) * (column != IDLE_COLUMN);
	return ticks * G_USEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

/* Watches a trigger that is a delay or idleness. Times are monotonic microseconds. */
struct clock {
	const struct trigger *trigger;
	int statistics; /* /proc/stat, for idleness */
	int64_t since; /* the wait's start, or the last busy window's end */
	int64_t due; /* when to look next, or INT64_MAX for never */
	int64_t window_start, busy; /* when the window began, and the CPUs' busy time by then */
};

static void clock_start(struct clock *clock, int64_t now)
{
	const struct trigger *trigger = clock->trigger;

	clock->since = clock->window_start = now;
	clock->busy = trigger->watch == WATCH_IDLE ? busy_microseconds(clock->statistics) : 0;
	clock->due = trigger->watch == WATCH_IDLE  ? now + IDLE_WINDOW :
		     trigger->watch == WATCH_DELAY ? now + trigger->microseconds :
						     INT64_MAX;
}

static bool clock_fires(struct clock *clock, int64_t now)
{
	if (now < clock->due || clock->trigger->watch == WATCH_DELAY)
		return now >= clock->due;

	const int64_t busy = busy_microseconds(clock->statistics);

	if ((busy - clock->busy) * QUIET_PART > now - clock->window_start)
		clock->since = now;
	clock->busy = busy;
	clock->window_start = now;
	clock->due = now + IDLE_WINDOW;
	return now - clock->since >= clock->trigger->microseconds;
}

static bool takes_signal(const struct waiting *waiting, const struct trigger *trigger)
{
	eventfd_t count;

	if (eventfd_read(waiting->signals.user, &count))
		return false;
	if (trigger->watch != WATCH_SIGNAL)
		notice("SIGUSR1 does nothing while the trigger is %s", trigger->spelling);
	return trigger->watch == WATCH_SIGNAL;
}

/* Returns once the side's trigger has fired, the deadline has passed, or the run must end. */
static void wait_for(const struct waiting *waiting, enum spile_trigger_side side, int64_t deadline)
{
	enum {
		USER_SIGNAL,
		FIRST_ENDING
	};
	const struct trigger *trigger = &waiting->job->triggers[side];
	auto_close int statistics =
		trigger->watch == WATCH_IDLE ? open("/proc/stat", O_RDONLY | O_CLOEXEC) : -1;
	struct clock clock = { trigger, .statistics = statistics };
	struct pollfd events[] = {
		{ .fd = waiting->signals.user, .events = POLLIN },
		{ .fd = waiting->signals.interrupt, .events = POLLIN },
		{ .fd = waiting->stop_event, .events = POLLIN },
		{ .fd = waiting->command_event, .events = POLLIN },
		{ .fd = side == SPILE_START ? waiting->module->control : -1, .events = POLLIN },
	};
	int64_t now = g_get_monotonic_time();

	for (clock_start(&clock, now); now < deadline;) {
		const int64_t next = MIN(clock.due, deadline);
		const int ready = poll(
			events, G_N_ELEMENTS(events),
			next == INT64_MAX ? -1 : (int)CLAMP((next - now + 999) / 1000, 0, INT_MAX));
		const bool has_signal = ready > 0 && events[USER_SIGNAL].revents;

		now = g_get_monotonic_time();
		if (ready > has_signal)
			return;
		if ((has_signal && takes_signal(waiting, trigger)) || clock_fires(&clock, now)) {
			control_fire(waiting->module->control, side);
			return;
		}
	}
}

static bool is_never(const struct trigger *trigger)
{
	return trigger->kind == SPILE_ON_CALL && trigger->watch == WATCH_NOTHING;
}

void waiting_announce(const struct waiting *waiting)
{
	const struct trigger *start = &waiting->job->triggers[SPILE_START],
			     *stop = &waiting->job->triggers[SPILE_STOP];

	if (start->kind != SPILE_ON_NOW)
		notice("waiting for %s to start", start->spelling);
	else if (!is_never(stop))
		notice("started; waiting for %s to stop", stop->spelling);
}

int64_t wait_for_the_end(const struct waiting *waiting)
{
	const struct trigger *start = &waiting->job->triggers[SPILE_START],
			     *stop = &waiting->job->triggers[SPILE_STOP];
	const struct spile_status *status = rings_status(&waiting->module->rings);
	const int64_t seconds = waiting->job->options->timeout_seconds;

	if (start->kind != SPILE_ON_NOW) {
		wait_for(waiting, SPILE_START, INT64_MAX);
		if (!__atomic_load_n(&status->has_fired[SPILE_START], __ATOMIC_ACQUIRE))
			return 0;
		if (is_never(stop))
			notice("started on %s", start->spelling);
		else
			notice("started on %s; waiting for %s to stop", start->spelling,
			       stop->spelling);
	}
	background_set_state(waiting->background, "recording");

	const int64_t began = g_get_monotonic_time();

	wait_for(waiting, SPILE_STOP, seconds ? began + seconds * G_USEC_PER_SEC : INT64_MAX);
	return g_get_monotonic_time() - began;
}
