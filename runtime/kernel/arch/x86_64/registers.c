// SPDX-License-Identifier: GPL-2.0-or-later
/* Registers by name and by the calling convention, for probes with no debuginfo. */
#include "arch_syscall.h"
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/sched/task_stack.h>
#include <linux/string.h>

static_assert(offsetof(struct pt_regs, ax) == 10 * sizeof(u64));
static_assert(offsetof(struct pt_regs, sp) == 19 * sizeof(u64));

enum {
	REGISTER_COUNT = 17
};

static struct pt_regs *require_registers(struct spile_context *c, bool of_user)
{
	struct pt_regs *regs =
		of_user && c->task == current && !(current->flags & PF_KTHREAD) && current->mm ?
			task_pt_regs(current) :
		of_user ? NULL :
			  c->registers;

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

	return regs && (u64)number < REGISTER_COUNT ? *spile_register_in(regs, number) : 0;
}

/* The first eight also go by their short names, and by "e" for their low halves. */
static int64_t find_register(struct spile_context *c, struct pt_regs *regs, const char *name,
			     bool is_signed)
{
	static const char *const names[REGISTER_COUNT] = { "rax", "rdx", "rcx", "rbx", "rsi", "rdi",
							   "rbp", "rsp", "r8",	"r9",  "r10", "r11",
							   "r12", "r13", "r14", "r15", "rip" };
	const struct {
		const char *name;
		u64 value;
	} others[] = { { "orig_rax", regs->orig_ax }, { "orig_ax", regs->orig_ax },
		       { "eflags", regs->flags },     { "flags", regs->flags },
		       { "cs", (u16)regs->cs },	      { "xcs", (u16)regs->cs },
		       { "ss", (u16)regs->ss },	      { "xss", (u16)regs->ss } };

	for (u32 i = 0; i < REGISTER_COUNT; i++) {
		const u64 value = *spile_register_in(regs, i);
		const bool has_short_name = names[i][1] > '9';

		if (!strcmp(name, names[i]) || (has_short_name && !strcmp(name, names[i] + 1)))
			return value;
		if (has_short_name && name[0] == 'e' && !strcmp(name + 1, names[i] + 1))
			return is_signed ? (s64)(s32)value : (s64)(u32)value;
	}
	for (u32 i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(name, others[i].name))
			return others[i].value;
	spile_fail(c, "Unknown register: %s", name);
	return 0;
}

int64_t spile_named_register(struct spile_context *c, const struct spile_string *name,
			     int64_t is_signed)
{
	struct pt_regs *regs = require_registers(c, false);

	return regs ? find_register(c, regs, name->text, is_signed) : 0;
}

static const u8 argument_registers[] = { 5, 4, 1, 2, 8, 9 };

/* After a breakpoint, there is no call number. */
static bool is_in_system_call(struct pt_regs *regs)
{
	return user_mode(regs) && (s32)syscall_number(regs) >= 0;
}

static struct pt_regs *require_argument(struct spile_context *c, int64_t number)
{
	struct pt_regs *regs = require_registers(c, false);

	if (regs && number < 1)
		spile_fail(c, "Cannot access arg(%lld)", number);
	return number < 1 ? NULL : regs;
}

static u64 address_on_stack(const struct pt_regs *regs, int64_t number)
{
	return regs->sp + (number - ARRAY_SIZE(argument_registers)) * sizeof(u64);
}

int64_t spile_numbered_argument(struct spile_context *c, int64_t number)
{
	struct pt_regs *regs = require_argument(c, number);

	if (!regs)
		return 0;
	if (number > ARRAY_SIZE(argument_registers))
		return (user_mode(regs) ? spile_user_number : spile_kernel_number)(
			c, address_on_stack(regs, number), sizeof(u64));
	return is_in_system_call(regs) ? syscall_register(regs, number - 1) :
					 *spile_register_in(regs, argument_registers[number - 1]);
}

void spile_set_numbered_argument(struct spile_context *c, int64_t number, int64_t value)
{
	struct pt_regs *regs = require_argument(c, number);

	if (!regs)
		return;
	if (number > ARRAY_SIZE(argument_registers))
		spile_write_bits(c, address_on_stack(regs, number), value, sizeof(u64), -1,
				 user_mode(regs));
	else if (is_in_system_call(regs))
		*syscall_register_slot(regs, number - 1) = value;
	else
		*spile_register_in(regs, argument_registers[number - 1]) = value;
}

int64_t spile_returned_value(struct spile_context *c)
{
	struct pt_regs *regs = require_registers(c, false);

	return !regs ? 0 : is_in_system_call(regs) ? syscall_result(regs) : regs->ax;
}

/* Once the processor sets it without the kernel's knowledge, the saved copy is stale. */
int64_t spile_thread_pointer(struct spile_context *c)
{
	return compat_read_msr(MSR_FS_BASE);
}
