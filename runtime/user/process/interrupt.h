/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ctrl-C and its kin. */
#pragma once

#include <stdint.h>

/* Each is an eventfd. */
struct signal_events {
	int interrupt; /* at the first such signal. One that comes well after it ends the process at
			  once */
	int user; /* at each SIGUSR1 */
};

/* Must come before any other thread is started. */
struct signal_events interrupt_watch(void);
/* When the first such signal came, by g_get_monotonic_time(), or 0. From any thread. */
int64_t interrupt_time(void);
