/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads that have begun a system call since the start. The return of any other's is that of a
 * call from before, and is not reported.
 */
#pragma once

#include "runtime/kernel/core/run_state.h"

#include <linux/bitops.h>
#include <linux/sched.h>

extern unsigned long *spile_callers;

/* Each start is followed by one stop, even if it fails. */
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
