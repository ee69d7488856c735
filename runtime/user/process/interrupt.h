/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signals that spile-run acts on. SIGINT, SIGTERM, SIGHUP and SIGQUIT are interrupts, which end
 * the run. SIGUSR1 can fire a trigger, SIGUSR2 switches the output file, and SIGURG asks a flight
 * recorder for a snapshot. */
#pragma once

#include <stdint.h>

/* Each is an eventfd. */
struct signal_events {
	/* Written at the first interrupt. Another, a second or more later, ends the process at
	 * once. */
	int interrupt;
	int user; /* written at each SIGUSR1 */
	int snapshot; /* written at each SIGURG */
};

/* Blocks those signals, and starts a thread that waits for them. Must come before any other thread
 * is started. */
struct signal_events interrupt_watch(void);
/* When the first interrupt came, by g_get_monotonic_time(), or 0. From any thread. */
int64_t interrupt_time(void);
