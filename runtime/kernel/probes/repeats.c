// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/repeats.h"

#include "arch_calls.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sched.h>

/*
 * A note lasts for one instruction, so few exist at once. A thread that dies there leaves its own.
 */
enum {
	SET_BITS = 10,
	NOTES_PER_SET = 8,
};

/* Each is a tag, or 0 if it is free. Only the thread that wrote a tag looks for it. */
static u64 *notes;
static u32 users;

int spile_repeats_start(void)
{
	if (!users++)
		notes = spile_allocate_zeroed(NOTES_PER_SET << SET_BITS, sizeof(*notes));
	return notes ? 0 : -ENOMEM;
}

void spile_repeats_stop(void)
{
	if (!--users)
		kvfree(notes);
}

static u64 tag_of(const struct spile_probe *probe, const struct pt_regs *regs)
{
	const u64 caller = (u64)current->pid << 32 | probe->number;

	return (rol64(caller * GOLDEN_RATIO_64, 29) ^ arch_sp(regs)) * GOLDEN_RATIO_64 ?: 1;
}

static u64 *set_of(u64 tag)
{
	return notes + (tag >> (64 - SET_BITS)) * NOTES_PER_SET;
}

static u64 *find_note(u64 tag)
{
	u64 *set = set_of(tag);

	for (u32 i = 0; i < NOTES_PER_SET; i++)
		if (READ_ONCE(set[i]) == tag)
			return &set[i];
	return NULL;
}

void spile_repeat_note(const struct spile_probe *probe, u64 condition, const struct pt_regs *regs)
{
	const u64 tag = tag_of(probe, regs);
	u64 *set = set_of(tag);

	/* Until the probe is live it may not be armed, and then nothing would remove the note. */
	if (!spile_probe_is_live(probe) || !arch_condition_holds(regs, condition) || find_note(tag))
		return;
	for (u32 i = 0; i < NOTES_PER_SET; i++)
		if (!READ_ONCE(set[i]) && !cmpxchg64(&set[i], 0, tag))
			return;
	/* The set is full of the notes of dead threads. */
	WRITE_ONCE(set[(tag >> 32) % NOTES_PER_SET], tag);
}

bool spile_repeat_is_noted(const struct spile_probe *probe, const struct pt_regs *regs)
{
	return find_note(tag_of(probe, regs));
}

bool spile_repeat_take(const struct spile_probe *probe, const struct pt_regs *regs)
{
	const u64 tag = tag_of(probe, regs);
	u64 *note = find_note(tag);

	if (note)
		cmpxchg64(note, tag, 0);
	return note;
}
