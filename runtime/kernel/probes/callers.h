/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Remembers which threads have entered a system call since the start trigger fired. Any other
 * thread that returns from a call entered it before the start, so its return is not reported.
 */
#pragma once

#include "runtime/kernel/core/run_state.h"

#include <linux/bitops.h>
#include <linux/sched.h>

/* A bit for each thread id. */
extern unsigned long *spile_callers;

/* Each call of the first must be matched by one of the second, even if the first fails. */
int spile_callers_start(void);
void spile_callers_stop(void);

static __always_inline bool spile_call_is_recent(void)
{
	return arch_test_bit((u32)current->pid, spile_callers);
}

/* For a probe on sys_enter. A thread's bit is written once, so its cache line stays shared. */
static __always_inline void spile_note_call(void)
{
	if (unlikely(!spile_call_is_recent()) && spile_run_is(RUN_PROBES_ENABLED))
		set_bit(current->pid, spile_callers);
}
