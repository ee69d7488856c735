/*
 * Under PREEMPT_RT a spinlock_t sleeps, and so do the allocators, wake-ups, signals and d_path(),
 * which take one. Probes run in atomic context there as everywhere, and may use none of those.
 */
#pragma once

#include <linux/irq_work.h>
#include <linux/spinlock.h>

#define COMPAT_SPINLOCKS_SLEEP IS_ENABLED(CONFIG_PREEMPT_RT)

/* A lock that a probe may take. Elsewhere it is not raw, so that kmalloc() may be called under it.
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

/* Runs in the interrupt itself, where under PREEMPT_RT the usual kind waits for a tick and a
 * thread. Its function may queue work, but not wake a wait queue. */
#ifdef IRQ_WORK_INIT_HARD
#define COMPAT_DEFINE_PROMPT_IRQ_WORK(name, function) \
	struct irq_work name = IRQ_WORK_INIT_HARD(function)
#else
#define COMPAT_DEFINE_PROMPT_IRQ_WORK DEFINE_IRQ_WORK
#endif
