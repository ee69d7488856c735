/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hardware watchpoints of x86-64. ../README.md has the contracts. */
#pragma once

#include <linux/processor.h>

#include <asm/cpufeature.h>
#include <asm/debugreg.h>

#define ARCH_WATCHPOINT_TRAPS_AFTER_ACCESS true

/*
 * QEMU's emulator can go on reporting a watchpoint's hit beside the next one's, until the
 * watchpoints are turned off. The kernel does that itself only for a hit in its own code.
 */
static inline void arch_acknowledge_watchpoint(void)
{
	unsigned long control;

	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return;
	get_debugreg(control, 7);
	set_debugreg(control & ~(unsigned long)(DR_LOCAL_ENABLE_MASK | DR_GLOBAL_ENABLE_MASK), 7);
	set_debugreg(control, 7);
}
