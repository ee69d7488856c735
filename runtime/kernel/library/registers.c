// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Registers by number and by name, and arguments by the calling convention. None needs debuginfo.
 */
#include "arch_calls.h"
#include "arch_cpu.h"
#include "arch_syscall.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/sched/task_stack.h>

/*
 * Returns the probe's registers or, with `of_user`, those that the task had in user space. If there
 * are none, it raises an error and returns NULL.
 */
static struct pt_regs *require_registers(struct spile_context *c, bool of_user)
{
	const bool has_program =
		c->task == current && !(current->flags & PF_KTHREAD) && current->mm;
	struct pt_regs *regs = !of_user ? c->registers : has_program ? task_pt_regs(current) : NULL;

	if (!regs)
		spile_fail(c, "cannot access CPU registers in this context");
	return regs;
}

int64_t spile_has_registers(struct spile_context *c)
{
	return !!c->registers;
}

int64_t spile_in_user_mode(struct spile_context *c)
{
	return c->registers && user_mode(c->registers);
}

int64_t spile_numbered_register(struct spile_context *c, int64_t number, int64_t of_user)
{
	struct pt_regs *regs = require_registers(c, of_user);

	return regs && (u64)number < ARCH_DWARF_REGISTERS ? *spile_register_in(regs, number) : 0;
}

int64_t spile_named_register(struct spile_context *c, const struct spile_string *name,
			     int64_t is_signed)
{
	struct pt_regs *regs = require_registers(c, false);
	u64 value;

	if (!regs)
		return 0;
	if (spile_arch_find_register(regs, name->text, is_signed, &value))
		return value;
	spile_fail(c, "Unknown register: %s", name->text);
	return 0;
}

/* A system call has a calling convention of its own. A uprobe's registers are a user's too. */
static bool is_in_system_call(struct pt_regs *regs)
{
	return user_mode(regs) && arch_entered_by_syscall(regs);
}

static struct pt_regs *require_argument(struct spile_context *c, int64_t number)
{
	if (!c->registers)
		spile_fail(c, "cannot access function args in this context");
	else if (number < 1)
		spile_fail(c, "cannot access arg(%lld)", number);
	return number < 1 ? NULL : c->registers;
}

/* Scripts count arguments from 1. */
static u64 address_on_stack(const struct pt_regs *regs, int64_t number)
{
	return arch_stack_argument(regs, number - 1 - ARCH_REGISTER_ARGUMENTS);
}

int64_t spile_numbered_argument(struct spile_context *c, int64_t number)
{
	struct pt_regs *regs = require_argument(c, number);

	if (!regs)
		return 0;
	if (number > ARCH_REGISTER_ARGUMENTS)
		return (user_mode(regs) ? spile_user_number : spile_kernel_number)(
			c, address_on_stack(regs, number), sizeof(u64));
	if (number <= SPILE_SYSCALL_ARGUMENTS && is_in_system_call(regs))
		return arch_syscall_register(regs, number - 1);
	return *arch_argument_register(regs, number - 1);
}

int64_t spile_call_frame(struct spile_context *c)
{
	const struct pt_regs *regs = require_registers(c, false);

	return regs ? arch_call_frame(regs) : 0;
}

int64_t spile_return_address_in(struct spile_context *c, int64_t frame)
{
	const struct pt_regs *regs = require_registers(c, false);
	u64 address;

	return regs && arch_user_return_address(regs, frame, &address) ? address : 0;
}

void spile_set_numbered_argument(struct spile_context *c, int64_t number, int64_t value)
{
	struct pt_regs *regs = require_argument(c, number);

	if (!regs)
		return;
	if (number > ARCH_REGISTER_ARGUMENTS)
		spile_write_bits(c, address_on_stack(regs, number), value, sizeof(u64), -1,
				 user_mode(regs));
	else if (number <= SPILE_SYSCALL_ARGUMENTS && is_in_system_call(regs))
		*arch_syscall_register_slot(regs, number - 1) = value;
	else
		*arch_argument_register(regs, number - 1) = value;
}

int64_t spile_returned_value(struct spile_context *c)
{
	struct pt_regs *regs = c->registers;

	if (!regs) {
		spile_fail(c, "returnval() not defined in this context %s", c->probe->names->point);
		return 0;
	}
	return is_in_system_call(regs) ? arch_syscall_result(regs) : arch_function_result(regs);
}
