// SPDX-License-Identifier: GPL-2.0-or-later
/* The return addresses that Spile's kretprobes have replaced. arch_kernel_stack.h says why. */
#include "arch_kernel_stack.h"

#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/string.h>

enum {
	NOTE_BITS = NOTES_RETURN_ADDRESSES ? 12 : 1
};

/*
 * A note holds the low halves of a place on the stack and of the return address that was there, so
 * that one store writes it. If a newer note takes its slot, that one stack ends at the trampoline.
 */
static u64 notes[1 << NOTE_BITS];
static u64 trampoline; /* 0 until it is first met */

/* The kernel does not export the trampoline's address, so it is recognised by its name. */
static bool is_trampoline(u64 address)
{
	char symbol[KSYM_SYMBOL_LEN];

	if (!READ_ONCE(trampoline)) {
		sprint_symbol(symbol, address);
		if (strstr(symbol, "kretprobe_trampoline+0x0/"))
			WRITE_ONCE(trampoline, address);
	}
	return address == READ_ONCE(trampoline);
}

static u64 *slot_for(u64 place)
{
	return &notes[hash_64(place, NOTE_BITS)];
}

static bool is_about(u64 note, u64 place)
{
	return note >> 32 == (u32)place;
}

/*
 * If the place holds the trampoline already, another probe on the same call or on a tail call has
 * noted the true address, and that note must stay.
 */
void spile_note_return_address(const u64 *place)
{
	const u64 note = (u64)place << 32 | (u32)*place;
	u64 *slot = slot_for((u64)place);
	const u64 before = READ_ONCE(*slot);

	if (before != note && !(is_about(before, (u64)place) && is_trampoline(*place)))
		WRITE_ONCE(*slot, note);
}

/* Half an address is enough, since all kernel and module code lies in the top 2 GB. */
void spile_see_through_trampoline(struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	const u64 place = state->sp - sizeof(u64);
#else
	const u64 place = (u64)(state->bp + 1);
#endif
	const u64 note = READ_ONCE(*slot_for(place));

	if (!state->regs && is_about(note, place) && (u32)note != (u32)state->ip &&
	    is_trampoline(state->ip))
		state->ip = (s32)note;
}
