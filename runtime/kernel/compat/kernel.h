/*
 * The only place that knows how kernels differ. It goes by features, never by version numbers:
 * SPILE_EXPORTS_name is defined for each name in exports.txt that the kernel exports.
 */
#pragma once

#include "exports.h"
#include "runtime/common/control.h"
#include "runtime/kernel/arch/x86_64/load.h"

/* Some configurations of the next header use this one without including it. */
#include <linux/processor.h>

#include <asm/extable.h>
#include <asm/extable_fixup_types.h>
#include <linux/build_bug.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

static_assert(sizeof(struct exception_table_entry) == 3 * sizeof(int));
static_assert(EX_TYPE_DEFAULT == SPILE_FIXUP_TYPE);
static_assert(PAGE_SIZE == SPILE_PAGE_SIZE);

static inline void compat_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*expired)(struct hrtimer *))
{
#ifdef SPILE_EXPORTS_hrtimer_setup
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer->function = expired;
#endif
}

/* The memory that holds a module's read-only data. */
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
