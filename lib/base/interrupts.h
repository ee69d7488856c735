/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signals by which a user ends a program, and which it may clean up after. */
#pragma once

#include <signal.h>
#include <stddef.h>

static inline sigset_t interrupts_set(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGTERM);
	return set;
}

/* Blocks those signals, and returns the mask to restore. */
static inline sigset_t interrupts_block(void)
{
	const sigset_t set = interrupts_set();
	sigset_t before;

	sigprocmask(SIG_BLOCK, &set, &before);
	return before;
}

static inline void interrupts_restore(const sigset_t *before)
{
	sigprocmask(SIG_SETMASK, before, NULL);
}

/* An interrupt takes effect only when the enclosing block ends. */
#define DEFER_INTERRUPTS                                                                  \
	const sigset_t mask_before __attribute__((cleanup(interrupts_restore), unused)) = \
		interrupts_block()
