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

/* The general and the vector registers of one call are kept apart, under these keys. */
enum register_kind {
	GENERAL,
	VECTOR
};

static char kept[CALLS_PER_SET * CALL_SIZE << SET_BITS] __aligned(sizeof(u64));
static struct set_lock locks[1 << SET_BITS];
static const struct call_store store = { kept, locks, SET_BITS, CALL_SIZE };

static void keep(struct spile_context *c, u64 frame, enum register_kind kind, u32 count)
{
	struct call *call =
		spile_call_enter(&store, (struct call_key){ frame, kind, current->pid });

	for (u32 number = 0; call && number < count; number++)
		((u64 *)call->bytes)[number] = kind == VECTOR ? spile_vector_word(c, 2 * number) :
								spile_register(c, number);
	if (call)
		spile_call_release(call);
}

static u64 recall(struct spile_context *c, u64 frame, enum register_kind kind, u32 number)
{
	struct call *call = spile_call_find(&store, (struct call_key){ frame, kind, current->pid });
	const u64 value = call ? ((u64 *)call->bytes)[number] : 0;

	if (call)
		spile_call_release(call);
	else
		spile_fail(
			c,
			"the variable is known only by its value at the function's entry, which was not seen");
	return value;
}

void spile_keep_entry_registers(struct spile_context *c, int64_t frame)
{
	keep(c, frame, GENERAL, KEPT_REGISTERS);
}

void spile_keep_entry_vectors(struct spile_context *c, int64_t frame)
{
	static_assert((u32)ARCH_VECTOR_ARGUMENTS <= KEPT_REGISTERS);
	keep(c, frame, VECTOR, ARCH_VECTOR_ARGUMENTS);
}

int64_t spile_entry_register(struct spile_context *c, int64_t frame, int64_t number)
{
	return recall(c, frame, GENERAL, number);
}

int64_t spile_entry_vector(struct spile_context *c, int64_t frame, int64_t number)
{
	return recall(c, frame, VECTOR, number);
}
