/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What embedded C sees: common kernel headers, and SystemTap's macros. The generated code defines
 * MAXSTRINGLEN before this, and STAP_ARG_*, STAP_RETVALUE and STAP_RETURN around each piece.
 */
#pragma once

#include "runtime/kernel/guru/support.h"

#include <linux/compat.h>
#include <linux/ctype.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/hardirq.h>
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/utsname.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#define CONTEXT c

#define STAP_PRINTF(...) _stp_printf(__VA_ARGS__)
#define STAP_ERROR(...)                                     \
	do {                                                \
		spile_guru_set_error(CONTEXT, __VA_ARGS__); \
		goto out;                                   \
	} while (0)
#define STAP_NEXT                     \
	do {                          \
		CONTEXT->next = true; \
		goto out;             \
	} while (0)

#define _stp_printf(...) spile_guru_print(SPILE_OUTPUT_FORMAT, __VA_ARGS__)
#define _stp_warn(...) spile_guru_print(SPILE_WARNING_FORMAT, __VA_ARGS__)
#define _stp_print(text) _stp_printf("%s", text)
#define _stp_print_char(character) _stp_printf("%c", character)
#define _stp_print_flush() ((void)0)
#define _stp_snprintf spile_guru_format
#define _stp_error spile_guru_raise
#define _stp_exit() spile_exit(NULL)
#define _stp_target ((pid_t)spile_target(NULL))

/* Existing scripts call strlcpy(), which newer kernels lack. */
#undef strlcpy
#define strlcpy spile_guru_copy_text

/* A fault goes to CATCH_DEREF_FAULT(), or else to the end of the piece, with the error set. */
#define CATCH_DEREF_FAULT()        \
deref_fault:                       \
	__attribute__((unused)) do \
	{                          \
	}                          \
	while (0)

#define SPILE_OR_FAULT(succeeded, address)                                               \
	do {                                                                             \
		if (!(succeeded)) {                                                      \
			spile_guru_set_error(CONTEXT, SPILE_READ_FAULT, (u64)(address)); \
			goto deref_fault;                                                \
		}                                                                        \
	} while (0)

#define SPILE_DEREF(user, size, address)                                                        \
	({                                                                                      \
		const u64 address_ = (u64)(address);                                            \
		u64 value_ = 0;                                                                 \
		SPILE_OR_FAULT(                                                                 \
			spile_guru_read(CONTEXT, &value_, address_, min_t(u32, size, 8), user), \
			address_);                                                              \
		(s64) value_;                                                                   \
	})

#define SPILE_STORE(user, size, address, value)                                     \
	do {                                                                        \
		const u64 address_ = (u64)(address), value_ = (u64)(value);         \
		if (!spile_store(address_, size, value_, user)) {                   \
			spile_guru_set_error(CONTEXT, SPILE_WRITE_FAULT, address_); \
			goto deref_fault;                                           \
		}                                                                   \
	} while (0)

#define kderef(size, address) SPILE_DEREF(false, size, address)
#define uderef(size, address) SPILE_DEREF(true, size, address)
#define deref kderef
#define kread(pointer) ((typeof(*(pointer)))kderef(sizeof(*(pointer)), pointer))
#define uread(pointer) ((typeof(*(pointer)))uderef(sizeof(*(pointer)), pointer))

#define store_kderef(size, address, value) SPILE_STORE(false, size, address, value)
#define store_uderef(size, address, value) SPILE_STORE(true, size, address, value)
#define store_deref store_kderef
#define kwrite(pointer, value) store_kderef(sizeof(*(pointer)), pointer, value)
#define uwrite(pointer, value) store_uderef(sizeof(*(pointer)), pointer, value)

/* With no place to copy to, these only check that the memory can be read. */
#define kderef_buffer(to, address, size)                                              \
	({                                                                            \
		SPILE_OR_FAULT(spile_read_kernel(to, (u64)(address), size), address); \
		(to);                                                                 \
	})
#define kderef_string(to, address, size)                                                 \
	({                                                                               \
		SPILE_OR_FAULT(spile_guru_read_text(to, (u64)(address), size), address); \
		(to);                                                                    \
	})
#define deref_buffer kderef_buffer
#define deref_string kderef_string
