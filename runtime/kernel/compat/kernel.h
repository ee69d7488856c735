/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * This folder is the only place that knows how kernels differ, but for what is particular to a
 * processor, which is in its port. It goes by features, never by version numbers: runtime.mk says
 * how they are found.
 */
#pragma once

#include "kernel_features.h"

#include <linux/build_bug.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

/* The runtime takes these for granted of every processor. */
static_assert(BITS_PER_LONG == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

/* Kernel commit 908a1d775422 added hrtimer_setup(). */
static inline void compat_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*expired)(struct hrtimer *),
					enum hrtimer_mode mode)
{
#ifdef SPILE_EXPORTS_hrtimer_setup
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = expired;
#endif
}

/* The memory that holds a module's read-only data. Kernel commit ac3b43283923 set it apart. */
static inline const char *compat_module_constants(const struct module *module, size_t *size)
{
#ifdef for_each_mod_mem_type
	*size = module->mem[MOD_RODATA].size;
	return module->mem[MOD_RODATA].base;
#else
	*size = module->core_layout.ro_size - module->core_layout.text_size;
	return module->core_layout.base + module->core_layout.text_size;
#endif
}

static inline void *compat_proc_data(const struct inode *inode)
{
#ifdef SPILE_HAS_pde_data
	return pde_data(inode);
#else
	return PDE_DATA(inode);
#endif
}

static inline void compat_trace_puts(const char *text, u32 length)
{
#ifdef SPILE_HAS_trace_puts_size
	__trace_puts(_THIS_IP_, text, length);
#else
	__trace_puts(_THIS_IP_, text);
#endif
}
