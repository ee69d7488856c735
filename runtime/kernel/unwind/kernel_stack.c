// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel stacks, of the current task or of any other. The port does the walk itself. */
#include "arch_kernel_unwind.h"
#include "arch_syscall.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/unwind/stack.h"

#include <linux/pid_namespace.h>

enum {
	PIN_TRIES = 100,
	FRAMES_OF_A_HANDLER = 8,
};

static bool is_before_prologue(const struct pt_regs *regs)
{
	return ARCH_UNWINDER_NEEDS_PROLOGUE && regs &&
	       regs == raw_cpu_read(spile_atomic_states->frameless_registers);
}

/*
 * A probe in a program has no kernel stack. A probe on a system call has user registers too, but
 * with `wants_entry` it gets the kernel's frames from the call's entry.
 */
int64_t spile_take_kernel_stack(struct spile_context *c, int64_t most, int64_t wants_entry)
{
	struct stack *stack = stack_emptied(c);
	struct pt_regs *regs = c->registers;

	if (c->task != current)
		return spile_take_task_stack(c, ((const struct task_struct *)c->task)->pid);
	if (regs && user_mode(regs)) {
		if (!wants_entry || !arch_entered_by_syscall(regs))
			return 0;
		regs = NULL;
	}
	if (most)
		stack_end(stack,
			  arch_unwind_kernel(stack, current, regs, is_before_prologue(regs),
					     stack_depth_for(most)),
			  most);
	spile_charge(c, (stack->count + FRAMES_OF_A_HANDLER) * WORK_TO_UNWIND_A_KERNEL_FRAME);
	return stack->count;
}

static void unwind_unless_running(struct stack *stack, struct task_struct *task)
{
	if (!(task->flags & PF_EXITING) && (task == current || !READ_ONCE(task->on_cpu)))
		stack_end(stack, arch_unwind_kernel(stack, task, NULL, false, stack_depth_for(-1)),
			  -1);
}

/*
 * The unwinder copes with a stack that is in use, but not with one that has been freed, and before
 * kernel 5.18 that did not wait for RCU. A task needs its pi_lock both to be woken and to die, so
 * holding that lock keeps the stack. If the lock cannot be had, the handler most likely runs under
 * it already, as one on a wakeup does.
 */
static void pin_and_unwind(struct stack *stack, struct task_struct *task)
{
	for (u32 tries = 0; task != current && tries < PIN_TRIES; tries++, cpu_relax()) {
		if (raw_spin_trylock(&task->pi_lock)) {
			unwind_unless_running(stack, task);
			raw_spin_unlock(&task->pi_lock);
			return;
		}
	}
	unwind_unless_running(stack, task);
}

int64_t spile_take_task_stack(struct spile_context *c, int64_t id)
{
	struct stack *stack = stack_emptied(c);
	struct task_struct *task;
	unsigned long flags;

	rcu_read_lock();
	local_irq_save(flags);
	task = pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID);
	if (task)
		pin_and_unwind(stack, task);
	local_irq_restore(flags);
	rcu_read_unlock();
	spile_charge(c, (stack->count + FRAMES_OF_A_HANDLER) * WORK_TO_UNWIND_A_KERNEL_FRAME);
	return stack->count;
}

int64_t spile_parse_kernel_stack(struct spile_context *c, const struct spile_string *text)
{
	return spile_parse_stack(c, text, SPILE_FRAME_IN_KERNEL)->count;
}

int64_t spile_take_kernel_address(struct spile_context *c, int64_t address)
{
	stack_add_kernel_frame(stack_emptied(c), address, true);
	return 1;
}
