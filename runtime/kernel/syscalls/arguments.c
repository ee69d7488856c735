// SPDX-License-Identifier: GPL-2.0-or-later
/* A system call's name, arguments and result, as numbers. */
#include "runtime/kernel/syscalls/arguments.h"

#include "runtime/kernel/library/string.h"
#include "runtime/kernel/memory/user_memory.h"

#include <linux/string.h>

enum {
	WORK_TO_COMPARE_NAMES = 50
};

void spile_syscall_name(struct spile_context *c, struct spile_string *result)
{
	const struct spile_syscall_description *call = &spile_syscalls[current_call(c)];
	struct spile_writer writer = string_open(c, result, 0);
	char numbered[sizeof("syscall_4294967295")];

	if (current_call(c) == SPILE_SYS_unknown) {
		snprintf(numbered, sizeof(numbered), "syscall_%u", syscall_number(c->registers));
		spile_write_text(&writer, numbered);
	} else {
		spile_write_text(&writer, c->probe->syscall.uses_other_name ? call->other_name + 1 :
									      call->name);
	}
	string_close(result, &writer);
}

static struct spile_i386_argument i386_place_of(const struct pt_regs *regs, u32 index)
{
	const u32 entry = syscall_i386_index(regs, syscall_number(regs));

	if (entry < SPILE_I386_NUMBERS && spile_i386_syscalls[entry].arguments[0].place)
		return spile_i386_syscalls[entry].arguments[index];
	return (struct spile_i386_argument){ SPILE_I386_REGISTER, index, 0 };
}

static u64 i386_argument(struct spile_context *c, u32 index, bool is_signed)
{
	const struct spile_i386_argument where = i386_place_of(c->registers, index);
	u32 value = syscall_register(c->registers, where.reg);

	switch (where.place) {
	case SPILE_I386_REGISTER:
		break;
	case SPILE_I386_PAIR:
		return syscall_register(c->registers, where.reg + 1) << 32 | value;
	case SPILE_I386_PAGES:
		return (u64)value << PAGE_SHIFT;
	case SPILE_I386_ID16:
		return (u16)value == U16_MAX ? U64_MAX : (u16)value;
	case SPILE_I386_WORD:
		if (!spile_read_user(c, &value, value + where.word * sizeof(value), sizeof(value)))
			return 0;
		break;
	default:
		return 0;
	}
	return is_signed ? (u64)(s64)(s32)value : value;
}

int64_t spile_syscall_argument(struct spile_context *c, int64_t index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);
	u64 value;

	if (kind < SPILE_ARG_INT)
		return 0;
	value = syscall_is_i386() ? i386_argument(c, index, kind == SPILE_ARG_LONG) :
				    syscall_register(c->registers, index);
	if (kind < SPILE_ARG_UINT)
		return (s32)value;
	return kind < SPILE_ARG_LONG ? (u32)value : value;
}

int64_t spile_syscall_result(struct spile_context *c)
{
	return syscall_result(c->registers);
}

/* A call that only 32-bit programs have gets a number above the real ones. */
static int64_t number_of(enum spile_syscall call)
{
	return spile_syscalls[call].number < 0 ? SPILE_SYSCALL_NUMBERS + call :
						 spile_syscalls[call].number;
}

/* The table is in the order of the numbers, so the search mostly ends where it starts. */
static enum spile_syscall call_numbered(int64_t number)
{
	u32 call = min_t(u64, (u64)number + 1, SPILE_SYSCALL_COUNT - 1);

	while (call && number_of(call) != number)
		call--;
	return call;
}

/* An unknown call keeps its own number, unless that stands for another call here. */
int64_t spile_syscall_number(struct spile_context *c)
{
	if (current_call(c) == SPILE_SYS_unknown && !call_numbered(syscall_number(c->registers)))
		return syscall_number(c->registers);
	return number_of(current_call(c));
}

int64_t spile_syscall_numbered(struct spile_context *c, const struct spile_string *name)
{
	for (u32 call = SPILE_SYS_NONE + 1; name->length && call < SPILE_SYSCALL_COUNT; call++) {
		const char *other = spile_syscalls[call].other_name;

		spile_charge(c, WORK_TO_COMPARE_NAMES);
		if (!strcmp(name->text, spile_syscalls[call].name) ||
		    !strcmp(name->text, other + (*other == '=')))
			return number_of(call);
	}
	return -1;
}

void spile_syscall_named(struct spile_context *c, struct spile_string *result, int64_t number)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_text(&writer, spile_syscalls[call_numbered(number)].name);
	string_close(result, &writer);
}

int64_t spile_caller_is_32_bit(struct spile_context *c)
{
	return syscall_is_i386() || test_thread_flag(TIF_ADDR32);
}
