/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Under PREEMPT_RT a spinlock_t sleeps, and so do the allocators, wake-ups, signals and d_path(),
 * which take one. Probes run in atomic context there as everywhere, and may use none of those.
 */
#pragma once

#include "kernel_features.h"

#include <linux/bottom_half.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <uapi/linux/sched/types.h>

#define COMPAT_SPINLOCKS_SLEEP IS_ENABLED(CONFIG_PREEMPT_RT)

/*
 * A lock that a probe may take. It is raw only under PREEMPT_RT, so that elsewhere kmalloc() may be
 * called under it.
 */
#ifdef CONFIG_PREEMPT_RT
#define COMPAT_DEFINE_PROBE_LOCK DEFINE_RAW_SPINLOCK
#define compat_probe_lock raw_spin_lock
#define compat_probe_unlock raw_spin_unlock
#else
#define COMPAT_DEFINE_PROBE_LOCK DEFINE_SPINLOCK
#define compat_probe_lock spin_lock
#define compat_probe_unlock spin_unlock
#endif

/*
 * An irq_work that runs in the interrupt itself. Under PREEMPT_RT the usual kind waits for a tick
 * and a thread, and this kind may queue work, but not wake a wait queue or allocate. Elsewhere the
 * usual kind is as prompt, and lockdep would hold the hard kind to those same rules.
 */
#if defined(CONFIG_PREEMPT_RT) && defined(IRQ_WORK_INIT_HARD)
#define COMPAT_DEFINE_PROMPT_IRQ_WORK(name, function) \
	struct irq_work name = IRQ_WORK_INIT_HARD(function)
#else
#define COMPAT_DEFINE_PROMPT_IRQ_WORK DEFINE_IRQ_WORK
#endif

/*
 * A kernel that does not export sched_setattr_nocheck() lets a module choose only the middle
 * priority.
 */
static inline void compat_give_highest_priority(struct task_struct *thread)
{
#ifdef SPILE_EXPORTS_sched_setattr_nocheck
	sched_setattr_nocheck(thread, &(struct sched_attr){ .sched_policy = SCHED_FIFO,
							    .sched_priority = MAX_RT_PRIO - 1 });
#else
	sched_set_fifo(thread);
#endif
}

/* Both are called with interrupts off. Under PREEMPT_RT soft interrupts run in threads, so it is
 * enough that preemption is off. */
static inline void compat_hold_soft_interrupts(void)
{
#ifndef CONFIG_PREEMPT_RT
	local_bh_disable();
#endif
}

static inline void compat_release_soft_interrupts(void)
{
#ifndef CONFIG_PREEMPT_RT
	_local_bh_enable();
#endif
}
