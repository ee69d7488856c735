// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Return probes in programs, without uretprobes.
 *
 * A uretprobe replaces the return address. That kills a program that unwinds through the frame,
 * returns twice, or switches or moves its stacks, and misleads one that asks who called it. Here
 * nothing of a program changes but for breakpoints.
 *
 * A breakpoint at the function's entry notes the call (user_calls.h) under its frame, a value of
 * the stack pointer that is the same at the call's entry and at its return. The call has returned
 * when a thread stops with that frame at one of these:
 *
 * - A return instruction that the translator found, in the function's own body or in that of a
 *   function that it jumps to.
 * - The return site, which is the caller's next instruction. That is watched only for an "open"
 *   function, one that may leave through a pointer or the PLT: see return_sites.c.
 *
 * Every call noted in that frame has then returned, from the innermost tail call out.
 *
 * A call that was abandoned stays noted, and a later call of another function can pass the same
 * shared return instruction or return site with the same frame. Greenlets, which are copied to and
 * from one stack, even have live calls in the same frame. So a call also keeps its return address
 * and a hash of the callee-saved registers, which are the same at its return as at its entry. Code
 * that does not keep to the ABI fails that test. Its return is still certain at a return
 * instruction of its own body. Elsewhere it is in doubt.
 *
 * The invariants:
 *
 * - A call is reported at most once, since reporting it removes it from the table.
 * - A return that is in doubt is never reported. It counts as a miss, as does a call for which
 *   there was no room.
 * - The program's memory is never faulted in, so no program can stall a handler that way.
 */
#include "runtime/kernel/probes/user_returns.h"

#include "arch_calls.h"
#include "runtime/kernel/core/gate.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/return_sites.h"
#include "runtime/kernel/probes/user_calls.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/hash.h>
#include <linux/uaccess.h>

/* One stop of a thread that may be returning. */
struct function_exit {
	struct pt_regs *regs;
	u64 frame; /* as arch_call_frame() */
	struct call_position position;
	bool is_go; /* the position is a goroutine's, as for Go's functions */
	const struct inode *inode; /* that of the return instruction, or NULL at a return site */
	u64 offset;
	const struct spile_probe *owner; /* what is_latest_of_owner() looks for */
};

static bool has_returns, has_open, has_go;
static u32 most_slots, largest_saved_size;
static u32 users;

static const struct spile_uprobe_details *details_of(const struct spile_probe *probe)
{
	return probe->details;
}

/*
 * Returns 0 if the word is not in memory. A process could make a page fault wait for ever, and the
 * kernel holds its uprobe locks here.
 */
static u64 read_word(u64 address)
{
	u64 word;

	return copy_from_user_nofault(&word, (const void __user *)address, sizeof(word)) ? 0 : word;
}

static u64 read_return_address(const struct pt_regs *regs, u64 frame)
{
	u64 address;

	return arch_user_return_address(regs, frame, &address) ? address : 0;
}

u64 spile_user_return_address(const struct pt_regs *regs)
{
	return read_return_address(regs, arch_call_frame(regs));
}

/* Returns 0 if another tracer's uretprobe has put its trampoline there, which starts a page. */
static u64 known_return_address(const struct pt_regs *regs, u64 frame)
{
	const u64 address = read_return_address(regs, frame);

	return PAGE_ALIGNED(address) && current->utask && current->utask->depth ? 0 : address;
}

/*
 * Go moves a stack to grow it, but a frame keeps its goroutine and its depth, so those make its
 * key. Returns 0 if the frame is not in the goroutine's stack, whose bounds are the first two words
 * of a runtime.g.
 */
static u64 goroutine_frame(u64 goroutine, u64 frame)
{
	const u64 low = read_word(goroutine), high = read_word(goroutine + sizeof(u64));

	return low && low <= frame && frame < high ? goroutine * GOLDEN_RATIO_64 + (high - frame) :
						     0;
}

/* Go has no callee-saved registers, so its positions have no fingerprint. */
static struct call_position position_of(const struct pt_regs *regs, u64 frame, bool is_go)
{
	struct call_position position = { .return_address = known_return_address(regs, frame) };

	if (is_go)
		position.frame = goroutine_frame(arch_goroutine(regs), frame) ?:
					 goroutine_frame(read_word(arch_goroutine_slot()), frame);
	else
		position.fingerprint = arch_hash_callee_saved(regs);
	position.frame = position.frame ?: frame;
	return position;
}

void spile_user_return_prepare(const struct spile_probe *probe, struct function_entry *entry)
{
	u64 address;

	if (!details_of(probe)->returns->is_open || entry->is_site_tried)
		return;
	entry->is_site_tried = true;
	entry->is_site_watched =
		arch_user_return_address(entry->regs, arch_call_frame(entry->regs), &address) &&
		spile_return_site_watch(address);
}

void spile_user_return_enter(const struct spile_probe *probe, struct function_entry *entry)
{
	const struct spile_uprobe_details *details = details_of(probe);
	struct pt_regs *regs = entry->regs;
	const struct call_position position =
		position_of(regs, arch_call_frame(regs), details->returns->is_go);
	struct user_call *call;

	spile_user_return_prepare(probe, entry);
	call = spile_user_call_add(probe, &position);
	if (!call)
		return;
	call->inode = entry->inode;
	call->bias = arch_pc(regs) - details->address;
	call->is_counted = details->returns->is_open && !entry->is_site_watched;
	if (call->is_counted)
		spile_count_misses(probe, SPILE_MISSED_RETURN_SITE, 1);
	if (probe->entry_handler) {
		const struct spile_probe at_entry = spile_entry_probe(probe);
		u64 words[SPILE_CODE_WORDS] = {
			[SPILE_WORD_SAVED] = (u64)call->saved, [SPILE_WORD_BIAS] = call->bias
		};

		call->lacks_entry = !spile_run_atomic(&at_entry, words, regs);
	}
	spile_user_call_release(call);
}

static bool is_wanted(const struct spile_probe *probe)
{
	return spile_probe_is_live(probe) &&
	       spile_watch_covers(&details_of(probe)->watch, current, current->mm);
}

/* A handler sees the thread as it is after the return: in the caller. */
static void run_handler(const struct spile_probe *probe, const struct function_exit *exit,
			u64 return_address, u64 *words)
{
	struct pt_regs *regs = exit->regs;
	const u64 pc = arch_pc(regs), sp = arch_sp(regs);

	if (exit->inode) {
		arch_set_pc(regs, exit->position.return_address ?: return_address);
		arch_set_sp(regs, arch_sp_after_return(exit->frame));
	}
	spile_run_atomic(probe, words, regs);
	arch_set_pc(regs, pc);
	arch_set_sp(regs, sp);
}

static void report_return(struct user_call *call, const struct function_exit *exit)
{
	u64 words[SPILE_CODE_WORDS] = {
		[SPILE_WORD_SAVED] = (u64)call->saved, [SPILE_WORD_BIAS] = call->bias
	};
	const bool is_reported = is_wanted(call->probe);

	if (call->is_counted)
		spile_count_misses(call->probe, SPILE_MISSED_RETURN_SITE, -1);
	if (is_reported && (call->lacks_entry || call->displaced))
		spile_count_misses(call->probe, SPILE_MISSED_ENTRY,
				   call->lacks_entry + call->displaced);
	if (is_reported && !call->lacks_entry)
		run_handler(call->probe, exit, call->position.return_address, words);
	spile_user_call_remove(call);
}

static bool may_be_same(u64 return_address, u64 other)
{
	return return_address == other || !return_address || !other;
}

/*
 * Whether the call's function can end at this instruction, and would return where the thread is
 * going.
 */
static bool can_end_at(const struct user_call *call, const struct function_exit *exit)
{
	const struct spile_return_details *returns = details_of(call->probe)->returns;

	if (returns->is_go != exit->is_go ||
	    !may_be_same(call->position.return_address, exit->position.return_address))
		return false;
	if (!exit->inode)
		return returns->is_open && call->position.return_address == arch_pc(exit->regs);
	for (u32 i = 0; i < returns->exits.count; i++)
		if (returns->exits.items[i] == exit->offset)
			return call->inode == exit->inode;
	return false;
}

static bool is_returning(const struct user_call *call, const void *data)
{
	const struct function_exit *exit = data;

	return call->position.fingerprint == exit->position.fingerprint && can_end_at(call, exit);
}

static bool is_latest_of_owner(const struct user_call *call, const void *data)
{
	const struct function_exit *exit = data;

	return call->probe == exit->owner && !call->is_superseded &&
	       (!details_of(call->probe)->caller || can_end_at(call, exit));
}

static bool is_in_doubt(const struct user_call *call, const void *data)
{
	return !call->is_superseded && can_end_at(call, data);
}

/*
 * Reports the calls that match the position, and returns whether there were any. Each is removed,
 * and a frame has at most a set's worth.
 */
static bool report_certain_returns(const struct function_exit *exit)
{
	struct user_call *call;
	u32 count = 0;

	while (count < USER_CALLS_PER_SET &&
	       (call = spile_user_call_find(exit->position.frame, is_returning, exit))) {
		report_return(call, exit);
		count++;
	}
	return count;
}

static void count_doubtful_returns(const struct function_exit *exit)
{
	struct user_call *call;

	for (u32 count = 0; count < USER_CALLS_PER_SET &&
			    (call = spile_user_call_find(exit->position.frame, is_in_doubt, exit));
	     count++) {
		if (!call->is_counted && is_wanted(call->probe))
			spile_count_misses(call->probe, SPILE_MISSED_ENTRY, 1);
		spile_user_call_remove(call);
	}
}

/*
 * Go's runtime has functions that are entered with no goroutine and leave with one. Their calls
 * were noted under the plain frame.
 */
static bool report_returns_by_address(const struct function_exit *exit)
{
	struct function_exit by_address = *exit;

	by_address.position.frame = exit->frame;
	return exit->position.frame != exit->frame && report_certain_returns(&by_address);
}

/*
 * The owner's function is returning, and no call matches. The call was dropped as dead, or the
 * function has changed the registers, or its goroutine could not be read. Otherwise the call began
 * before the start, and is not to be reported.
 */
static void report_unmatched_return(struct function_exit *exit, const struct spile_probe *owner)
{
	const struct spile_uprobe_details *details = details_of(owner);
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_BIAS] = arch_pc(exit->regs) - exit->offset +
							    details->offset - details->address };
	struct user_call *call;

	exit->owner = owner;
	if (details->returns->is_go != exit->is_go || !is_wanted(owner) ||
	    spile_user_calls_may_be_lost(owner))
		return;
	if (!spile_user_call_claim_dropped(owner)) {
		call = spile_user_call_find(exit->position.frame, is_latest_of_owner, exit);
		if (call)
			report_return(call, exit);
		else if (exit->is_go && exit->position.frame == exit->frame)
			spile_count_misses(owner, SPILE_MISSED_ENTRY, 1);
	} else if (owner->entry_handler || details->caller || spile_gate_starts_late()) {
		spile_count_misses(owner, SPILE_MISSED_ENTRY, 1);
	} else {
		run_handler(owner, exit, 0, words);
	}
}

void spile_user_return_leave(struct pt_regs *regs, const struct inode *inode, u64 offset,
			     const struct spile_probe *const *owners, u32 owner_count)
{
	for (u32 is_go = false; is_go <= has_go; is_go++) {
		const u64 frame = arch_call_frame(regs);
		struct function_exit exit = { regs,  frame, position_of(regs, frame, is_go),
					      is_go, inode, offset };

		if (report_certain_returns(&exit) || report_returns_by_address(&exit))
			continue;
		for (u32 i = 0; i < owner_count; i++)
			report_unmatched_return(&exit, owners[i]);
		count_doubtful_returns(&exit);
	}
}

/*
 * A jump can lead to a return site too. A return differs in that the call's position, with its
 * return address, can still be read from the frame that has just ended.
 */
static void on_return_site(struct pt_regs *regs)
{
	const u64 frame = arch_returned_frame(regs);

	for (u32 is_go = false; is_go <= has_go; is_go++) {
		const struct function_exit exit = { regs, frame, position_of(regs, frame, is_go),
						    is_go };

		if (!report_certain_returns(&exit))
			count_doubtful_returns(&exit);
	}
}

void spile_user_returns_expect(const struct spile_probe *probe,
			       const struct spile_return_details *returns)
{
	has_returns = true;
	has_open |= returns->is_open;
	has_go |= returns->is_go;
	most_slots = max(most_slots, returns->slots);
	largest_saved_size = max(largest_saved_size, probe->saved_size);
}

int spile_user_returns_start(void)
{
	int result;

	if (users++ || !has_returns)
		return 0;
	result = spile_user_calls_create(most_slots, largest_saved_size);
	return !result && has_open ? spile_return_sites_start(on_return_site) : result;
}

void spile_user_returns_stop(void)
{
	if (--users)
		return;
	spile_return_sites_stop();
	spile_user_calls_destroy();
}
