// SPDX-License-Identifier: GPL-2.0-or-later
/* A system call's name, arguments and result, as numbers. */
#include "runtime/kernel/syscalls/arguments.h"

#include "runtime/kernel/library/string.h"
#include "runtime/kernel/syscalls/numbers.h"

#include <linux/string.h>

enum {
	WORK_TO_COMPARE_NAMES = 50
};

static noinline void name_by_number(struct spile_context *c, struct spile_string *result,
				    s64 number)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_text(&writer, "syscall_");
	spile_write_decimal(&writer, number);
	string_close(result, &writer);
}

static __always_inline void name_call(struct spile_context *c, struct spile_string *result,
				      enum spile_syscall call)
{
	const struct spile_syscall_description *description = &spile_syscalls[call];

	static_assert(offsetof(typeof(*description), name) == offsetof(typeof(*result), text));
	if (likely(c->string_room >= sizeof(description->name)))
		__builtin_memcpy(result, description, sizeof(*result) + sizeof(description->name));
	else
		spile_string_set_text(c, result, description->name);
}

void spile_syscall_name(struct spile_context *c, struct spile_string *result)
{
	if (unlikely(current_call(c) == SPILE_SYS_unknown))
		name_by_number(c, result, arch_syscall_number(c->registers));
	else if (unlikely(c->probe->syscall.uses_other_name))
		spile_string_set_text(c, result, spile_syscalls[current_call(c)].other_name + 1);
	else
		name_call(c, result, current_call(c));
}

int64_t spile_syscall_argument(struct spile_context *c, int64_t index)
{
	const enum spile_argument_kind kind = argument_kind(c, index);
	u64 value;

	if (kind < SPILE_ARG_INT)
		return 0;
	value = arch_syscall_is_compat() ?
			spile_arch_compat_argument(c, index, kind == SPILE_ARG_LONG) :
			arch_native_argument(c->registers, index);
	if (kind < SPILE_ARG_UINT)
		return (s32)value;
	return kind < SPILE_ARG_LONG ? (u32)value : value;
}

int64_t spile_syscall_result(struct spile_context *c)
{
	return arch_syscall_result(c->registers);
}

/* An unknown call keeps its own number, unless scripts know another call by that number. */
int64_t spile_syscall_number(struct spile_context *c)
{
	if (current_call(c) == SPILE_SYS_unknown &&
	    !spile_call_numbered(arch_syscall_number(c->registers)))
		return arch_syscall_number(c->registers);
	return spile_number_of_call(current_call(c));
}

int64_t spile_syscall_numbered(struct spile_context *c, const struct spile_string *name)
{
	for (u32 call = SPILE_SYS_NONE + 1; name->length && call < SPILE_SYSCALL_COUNT; call++) {
		const char *other = spile_syscalls[call].other_name;

		spile_charge(c, WORK_TO_COMPARE_NAMES);
		if (!strcmp(name->text, spile_syscalls[call].name) ||
		    !strcmp(name->text, other + (*other == '=')))
			return spile_number_of_call(call);
	}
	return -1;
}

void spile_syscall_named(struct spile_context *c, struct spile_string *result, int64_t number)
{
	name_call(c, result, spile_call_numbered(number));
}

void spile_syscall_label(struct spile_context *c, struct spile_string *result, int64_t number)
{
	const enum spile_syscall call = spile_call_numbered(number);

	if (unlikely(call == SPILE_SYS_NONE))
		name_by_number(c, result, number);
	else
		name_call(c, result, call);
}

int64_t spile_caller_is_32_bit(struct spile_context *c)
{
	return arch_program_is_32_bit();
}
