/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rest of what SystemTap's embedded C takes for granted: more headers, and its types, constants
 * and helpers. emit/embedded.c defines the macros whose values depend on the command line.
 *
 * Spile's first release had only guru.h, so a script may define any of these names itself. Such a
 * script fails to compile, and is then compiled again under SPILE_BASIC_C, without this file. That
 * is why a helper is a function here, which a second definition cannot silently replace.
 */
#pragma once

#include "arch_syscall.h"
#include "runtime/kernel/compat/embedded.h"
#include "runtime/kernel/guru/guru.h"

#include <generated/utsrelease.h>
#include <linux/binfmts.h>
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/ftrace.h>
#include <linux/highmem.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/jhash.h>
#include <linux/kthread.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/nsproxy.h>
#include <linux/pagemap.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/profile.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <linux/socket.h>
#include <linux/stacktrace.h>
#include <linux/timer.h>
#include <linux/tracepoint.h>
#include <linux/uio.h>
#include <linux/unistd.h>
#include <linux/user_namespace.h>

typedef char string_t[MAXSTRINGLEN];
/* Newer kernels have this too, and C allows the same typedef twice. */
typedef long intptr_t;

#define STAP_VERSION(major, minor) (((major) << 8) + (minor))

/* Only root runs Spile's modules, and that is SystemTap's highest privilege. */
#define STP_PR_STAPUSR 0x2
#define STP_PR_STAPSYS 0x4
#define STP_PR_STAPDEV 0x8
#define STP_PRIVILEGE STP_PR_STAPDEV

#define STP_MODULE_NAME_LEN 128
#define STP_SYMBOL_NAME_LEN 128
#define STP_ALLOC_FLAGS (__GFP_KSWAPD_RECLAIM | __GFP_NORETRY | __GFP_NOWARN)
#define STP_ALLOC_SLEEP_FLAGS (GFP_KERNEL | __GFP_NORETRY)

#define REG_IP(registers) instruction_pointer(registers)

#define _stp_pid ((int)spile_tracer_pid(NULL))
#define _stp_namespaces_pid _stp_pid

static inline int _stp_is_compat_task(void)
{
	return spile_caller_is_32_bit(NULL);
}

/* Returns the string's length, which is `size` if it was cut and so has no NUL, or -EFAULT. */
static inline long _stp_strncpy_from_user(char *to, const char __user *from, long size)
{
	return spile_guru_read_user_text(to, (u64)from, max(size, 0L));
}

/* Returns the number of bytes that were not copied. */
static inline unsigned long _stp_copy_from_user(char *to, const char __user *from,
						unsigned long size)
{
	return copy_from_user_nofault(to, from, size) ? size : 0;
}

static inline int _stp_vscnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
	return spile_guru_format_list(buffer, size, format, arguments);
}

static inline bool spile_guru_is_divisor(const char **error, int64_t divisor)
{
	if (!divisor && error)
		*error = "division by 0";
	return divisor;
}

static inline int64_t _stp_div64(const char **error, int64_t dividend, int64_t divisor)
{
	return spile_guru_is_divisor(error, divisor) ? spile_divide(dividend, divisor) : 0;
}

static inline int64_t _stp_mod64(const char **error, int64_t dividend, int64_t divisor)
{
	return spile_guru_is_divisor(error, divisor) ? spile_remainder(dividend, divisor) : 0;
}

/* Returns a number from 0 up to, but not including, the bound. */
static inline unsigned long _stp_random_u(unsigned long bound)
{
	return bound ? get_random_long() % bound : 0;
}

/* Returns a number from -most to most. */
static inline int _stp_random_pm(unsigned int most)
{
	return _stp_random_u(2UL * most + 1) - most;
}

/* What the script has not freed of these is freed when the run ends. */
static inline void *_stp_kmalloc_gfp(size_t size, gfp_t flags)
{
	return spile_guru_allocate(size, (__force u32)flags);
}

static inline void *_stp_kzalloc_gfp(size_t size, gfp_t flags)
{
	return _stp_kmalloc_gfp(size, flags | __GFP_ZERO);
}

static inline void *_stp_kmalloc(size_t size)
{
	return _stp_kmalloc_gfp(size, STP_ALLOC_FLAGS);
}

static inline void *_stp_kzalloc(size_t size)
{
	return _stp_kzalloc_gfp(size, STP_ALLOC_FLAGS);
}

static inline void _stp_kfree(void *block)
{
	spile_guru_free(block);
}
