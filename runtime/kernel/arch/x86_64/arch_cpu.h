/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What x86-64 offers of counters, threads and address spaces. ../README.md has the contracts. */
#pragma once

#include "kernel_features.h"

/* Some configurations of <asm/msr.h> use this header without including it. */
#include <linux/processor.h>

#include <asm/msr.h>
#include <linux/clocksource.h>
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/timex.h>

/* This is one instruction, where the compiler would make four. */
static __always_inline bool arch_count_down(s32 *counter, s32 step)
{
	bool is_spent;

	asm("subl %[step], %[counter]"
	    : [counter] "+m"(*counter), "=@ccle"(is_spent)
	    : [step] "ir"(step));
	return is_spent;
}

/* The time stamp counter runs at the processor's nominal frequency. */
static __always_inline u64 arch_cycles(void)
{
	return get_cycles();
}

static inline bool arch_is_counter_clock(const struct clocksource *source)
{
	return source->vdso_clock_mode == VDSO_CLOCKMODE_TSC;
}

static __always_inline u64 arch_read_counter(void)
{
	return rdtsc_ordered();
}

static inline u64 arch_address_space_id(const struct mm_struct *memory)
{
	return memory->context.ctx_id;
}

/* A program can set FS.base without the kernel's knowledge, which leaves the saved copy stale. */
static inline u64 arch_thread_pointer(void)
{
	u64 value;

#ifdef SPILE_HAS_rdmsrq
	rdmsrq(MSR_FS_BASE, value);
#else
	rdmsrl(MSR_FS_BASE, value);
#endif
	return value;
}

/* glibc and musl both point FS.base at their thread structure. */
static inline u64 arch_pthread_self(const struct task_struct *task)
{
	return task->thread.fsbase;
}

/* This is TLS variant II, in which the static blocks lie below the thread pointer. */
static inline u64 arch_static_tls_block(u64 thread_pointer, u64 offset)
{
	return thread_pointer - offset;
}

/* The thread structure starts with a pointer to itself, in glibc and in musl. */
static inline u64 arch_dtv_slot(u64 thread_pointer)
{
	return thread_pointer + sizeof(u64);
}
