/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the code that a probe is in runs for the current task, or for an interrupt. */
#pragma once

#include "arch_calls.h"
#include "runtime/kernel/script.h"

#include <linux/irq.h>
#include <linux/preempt.h>
#include <linux/sched/task_stack.h>

/*
 * The trap or the interrupt that delivers a hit is not counted. The kernel counts a breakpoint as
 * an NMI, as it does a counter's sample, so one level of those is always taken off. Code that is
 * in a real NMI is then told by its stack, which is not the task's.
 *
 * `registers` are those of the probed code, or NULL if that code called the hook.
 */
static inline enum spile_interrupt_level spile_level_of_hit(struct pt_regs *registers)
{
	const void *stack = (void *)(registers ? arch_sp(registers) : spile_stack_pointer());
	const bool came_by_interrupt = in_nmi() || (registers && registers == get_irq_regs());

	if (hardirq_count() > (came_by_interrupt ? HARDIRQ_OFFSET : 0))
		return SPILE_IN_HARD_INTERRUPT;
	if (in_serving_softirq())
		return SPILE_IN_SOFT_INTERRUPT;
	return in_nmi() && !(registers && user_mode(registers)) && !object_is_on_stack(stack) ?
		       SPILE_IN_HARD_INTERRUPT :
		       SPILE_IN_NO_INTERRUPT;
}
