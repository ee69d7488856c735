/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The current process's mmap_lock, for a handler in a task that holds no lock and is outside the
 * scheduler: dropping it can wake another task. Under PREEMPT_RT dropping it also turns interrupts
 * on, so there it is kept until the handler has ended.
 */
#pragma once

#include "runtime/kernel/core/handler.h"

#include <linux/mm.h>

static inline bool memory_try_lock(void)
{
	if (!COMPAT_SPINLOCKS_SLEEP)
		return current->mm && mmap_read_trylock(current->mm);
	if (!raw_cpu_read(spile_atomic_states->holds_memory_lock) && current->mm &&
	    mmap_read_trylock(current->mm))
		raw_cpu_write(spile_atomic_states->holds_memory_lock, true);
	return raw_cpu_read(spile_atomic_states->holds_memory_lock);
}

static inline void memory_unlock(void)
{
	if (!COMPAT_SPINLOCKS_SLEEP)
		mmap_read_unlock(current->mm);
}
