// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps the registers from a function's entry, for variables that DWARF describes only by their
 * value there (DW_OP_entry_value).
 */
#include "runtime/kernel/probes/calls.h"
#include "runtime/kernel/script.h"

#include <linux/sched.h>

enum {
	SET_BITS = 8,
	KEPT_REGISTERS = ARCH_DWARF_ARGUMENTS_END,
	CALL_SIZE = sizeof(struct call) + KEPT_REGISTERS * sizeof(u64),
};

static char kept[CALLS_PER_SET * CALL_SIZE << SET_BITS] __aligned(sizeof(u64));
static struct set_lock locks[1 << SET_BITS];
static const struct call_store store = { kept, locks, SET_BITS, CALL_SIZE };

void spile_keep_entry_registers(struct spile_context *c, int64_t frame)
{
	struct call *call = spile_call_enter(&store, (struct call_key){ frame, 0, current->pid });

	for (u32 number = 0; call && number < KEPT_REGISTERS; number++)
		((u64 *)call->bytes)[number] = spile_register(c, number);
	if (call)
		spile_call_release(call);
}

int64_t spile_entry_register(struct spile_context *c, int64_t frame, int64_t number)
{
	struct call *call = spile_call_find(&store, (struct call_key){ frame, 0, current->pid });
	const u64 value = call ? ((u64 *)call->bytes)[number] : 0;

	if (call)
		spile_call_release(call);
	else
		spile_fail(
			c,
			"the variable is known only by its value at the function's entry, which was not seen");
	return value;
}
