// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/interrupt.h"

#include "runtime/user/output/sink.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* timeout(1) and sudo deliver one signal twice, so a second one this soon is ignored. */
enum {
	ECHO_MICROSECONDS = 1000000
};

static sigset_t stop_signals;
static struct signal_events events;
static int64_t interrupted_at;

static int next_stop_signal(void)
{
	int number;

	while (!sigwait(&stop_signals, &number) &&
	       (number == SIGUSR1 || number == SIGUSR2 || number == SIGURG)) {
		if (number == SIGUSR1)
			eventfd_write(events.user, 1);
		else if (number == SIGURG)
			eventfd_write(events.snapshot, 1);
		else
			sink_request_switch();
	}
	return number;
}

/* This has a thread of its own, since the others can be stuck behind output that nobody reads. */
static void *wait_for_signals(void *unused G_GNUC_UNUSED)
{
	int number = next_stop_signal();
	const int64_t first = g_get_monotonic_time();

	__atomic_store_n(&interrupted_at, first, __ATOMIC_RELAXED);
	eventfd_write(events.interrupt, 1);
	while (g_get_monotonic_time() - first < ECHO_MICROSECONDS)
		number = next_stop_signal();
	_exit(128 + number);
}

struct signal_events interrupt_watch(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGURG };

	events = (struct signal_events){ eventfd(0, EFD_CLOEXEC), eventfd(0, EFD_CLOEXEC),
					 eventfd(0, EFD_CLOEXEC) };
	sigemptyset(&stop_signals);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		struct sigaction action;

		/* A SIGHUP that nohup has set to be ignored stays ignored. */
		if (numbers[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) ||
		    action.sa_handler != SIG_IGN)
			sigaddset(&stop_signals, numbers[i]);
	}
	pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
	g_thread_unref(g_thread_new("spile-run", wait_for_signals, NULL));
	return events;
}

int64_t interrupt_time(void)
{
	return __atomic_load_n(&interrupted_at, __ATOMIC_RELAXED);
}
