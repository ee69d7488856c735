// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/breakpoints.h"

#include "arch_calls.h"
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/repeats.h"
#include "runtime/kernel/probes/user_returns.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/sched/signal.h>
#include <linux/sort.h>

/* What an instruction is to a probe. A breakpoint's probes are sorted in this order. */
enum role {
	ROLE_PLACE, /* the probe's handler runs there */
	ROLE_ENTRY, /* the entry of the function whose return is probed */
	ROLE_OWN_EXIT, /* a return instruction in that function's own body */
	ROLE_SHARED_EXIT, /* one in a function that it jumps to */
	ROLE_REPEAT, /* it leads back to the function's entry */
	ROLES
};

struct use {
	struct inode *inode;
	u64 offset;
	enum role role;
	const struct spile_probe *probe;
};

struct breakpoint {
	struct compat_uprobe kernel;
	const struct breakpoint_set *set;
	const struct spile_probe **probes; /* by role */
	u32 ends[ROLES]; /* the index just past each role's last probe */
	bool is_registered;
};

static const struct breakpoint *breakpoint_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct breakpoint, kernel.consumer);
}

static const struct spile_uprobe_details *details_of(const struct spile_probe *probe)
{
	return probe->details;
}

/* The uprobe's filter, which keeps the breakpoint out of processes that no probe is for. */
static bool should_break_in(struct uprobe_consumer *consumer, struct mm_struct *memory)
{
	const struct breakpoint *at = breakpoint_of(consumer);
	bool covered = false;

	if (at->set->is_outdated && at->set->is_outdated(at->set))
		return false;
	for (u32 i = 0; !covered && i < at->ends[ROLES - 1]; i++)
		covered = spile_watch_covers_memory(&details_of(at->probes[i])->watch, memory);
	return covered;
}

COMPAT_UPROBE_FILTER(filter, should_break_in)

static __always_inline bool is_wanted(const struct spile_probe *probe, const struct pt_regs *regs)
{
	const struct spile_uprobe_details *details = details_of(probe);

	return spile_probe_is_live(probe) &&
	       (!details->caller ||
		spile_user_return_address(regs) == arch_pc(regs) + details->caller) &&
	       spile_watch_covers(&details->watch, current, current->mm);
}

static __always_inline void run_here(const struct spile_probe *probe, struct pt_regs *regs)
{
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_BIAS] =
						arch_pc(regs) - details_of(probe)->address };

	spile_run_atomic(probe, words, regs);
}

static __always_inline bool is_called(const struct spile_probe *probe, const struct pt_regs *regs)
{
	return is_wanted(probe, regs) &&
	       (likely(!details_of(probe)->repeats) || !spile_repeat_is_noted(probe, regs));
}

static noinline void follow_repeats(const struct breakpoint *at, const struct pt_regs *regs)
{
	for (u32 i = 0; i < at->ends[ROLE_ENTRY]; i++)
		if (details_of(at->probes[i])->repeats)
			spile_repeat_take(at->probes[i], regs);
	for (u32 i = at->ends[ROLE_SHARED_EXIT]; i < at->ends[ROLE_REPEAT]; i++) {
		const struct spile_uprobe_details *details = details_of(at->probes[i]);
		const struct spile_repeat_details *repeats = details->repeats;

		for (u32 j = 0; j < repeats->distances.count; j++)
			if (details->offset + repeats->distances.items[j] == at->kernel.offset)
				spile_repeat_note(at->probes[i], repeats->conditions.items[j],
						  regs);
	}
}

static int on_hit(struct uprobe_consumer *consumer, COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	const struct breakpoint *at = breakpoint_of(consumer);
	const u32 *ends = at->ends;
	struct function_entry entry = { regs, at->kernel.inode };

	for (u32 i = ends[ROLE_PLACE]; i < ends[ROLE_ENTRY]; i++)
		if (is_called(at->probes[i], regs))
			spile_user_return_prepare(at->probes[i], &entry);
	for (u32 i = 0; i < ends[ROLE_PLACE]; i++)
		if (is_called(at->probes[i], regs))
			run_here(at->probes[i], regs);
	/* The call that is noted last returns first. */
	for (u32 i = ends[ROLE_ENTRY]; i-- > ends[ROLE_PLACE];)
		if (is_called(at->probes[i], regs))
			spile_user_return_enter(at->probes[i], &entry);
	if (ends[ROLE_SHARED_EXIT] > ends[ROLE_ENTRY])
		spile_user_return_leave(regs, at->kernel.inode, at->kernel.offset,
					at->probes + ends[ROLE_ENTRY],
					ends[ROLE_OWN_EXIT] - ends[ROLE_ENTRY]);
	if (unlikely(at->set->has_repeats))
		follow_repeats(at, regs);
	return 0;
}

/* Most breakpoints have one probe and no part in a return, and are spared the loops of on_hit. */
static int on_plain_hit(struct uprobe_consumer *consumer, COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	const struct spile_probe *probe = breakpoint_of(consumer)->probes[0];

	if (is_wanted(probe, regs))
		run_here(probe, regs);
	return 0;
}

/*
 * Lists every instruction that each probe uses, and returns their number. If `uses` is NULL, it
 * only counts.
 */
static u32 list_uses(const struct breakpoint_set *set, struct use *uses)
{
	u32 count = 0;

	for (const struct spile_probe *probe = set->probes; probe < set->probes + set->probe_count;
	     probe++) {
		const struct spile_uprobe_details *details = details_of(probe);
		const struct spile_return_details *returns = details->returns;
		struct inode *inode = set->inode ?: spile_file(details->file)->inode;
		const u32 exit_count = returns ? returns->exits.count : 0;

		if (spile_probe_is_turned_off(probe))
			continue;
		for (u32 i = 0; uses && i < exit_count; i++)
			uses[count + i] =
				(struct use){ inode, returns->exits.items[i],
					      i < returns->own_exit_count ? ROLE_OWN_EXIT :
									    ROLE_SHARED_EXIT,
					      probe };
		count += exit_count;
		for (u32 i = 0; details->repeats && i < details->repeats->distances.count;
		     i++, count++)
			if (uses)
				uses[count] =
					(struct use){ inode,
						      details->offset +
							      details->repeats->distances.items[i],
						      ROLE_REPEAT, probe };
		if (uses)
			uses[count] = (struct use){ inode, details->offset,
						    returns ? ROLE_ENTRY : ROLE_PLACE, probe };
		count++;
	}
	return count;
}

static int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_instructions(const struct use *a, const struct use *b)
{
	if (a->inode != b->inode)
		return compare_numbers((u64)a->inode, (u64)b->inode);
	return compare_numbers(a->offset, b->offset);
}

static int compare_uses(const void *left, const void *right)
{
	const struct use *a = left, *b = right;
	const int order = compare_instructions(a, b) ?: compare_numbers(a->role, b->role);

	return order ?: compare_numbers(a->probe->number, b->probe->number);
}

static void gather_breakpoints(struct breakpoint_set *set, struct use *uses, u32 count)
{
	struct breakpoint *at = NULL;

	sort(uses, count, sizeof(*uses), compare_uses, NULL);
	for (u32 i = 0; i < count; i++) {
		if (!i || compare_instructions(&uses[i - 1], &uses[i])) {
			at = &set->breakpoints[set->count++];
			*at = (struct breakpoint){
				.kernel = { .consumer = { .handler = on_hit, .filter = filter },
					    .inode = uses[i].inode,
					    .offset = uses[i].offset },
				.set = set,
				.probes = set->probe_lists + i,
			};
		}
		set->probe_lists[i] = uses[i].probe;
		for (enum role role = uses[i].role; role < ROLES; role++)
			at->ends[role]++;
	}
}

static int plan_breakpoints(struct breakpoint_set *set)
{
	const u32 count = list_uses(set, NULL);
	struct use *uses = spile_allocate_gently(count * sizeof(*uses));
	bool has_room;

	set->breakpoints = spile_allocate_gently(count * sizeof(*set->breakpoints));
	set->probe_lists = spile_allocate_gently(count * sizeof(*set->probe_lists));
	has_room = uses && set->breakpoints && set->probe_lists;
	if (has_room)
		gather_breakpoints(set, uses, list_uses(set, uses));
	kvfree(uses);
	return has_room && spile_claim_memory((u64)set->count * COMPAT_UPROBE_BYTES) ? 0 : -ENOMEM;
}

static int register_breakpoint(struct breakpoint *at)
{
	u64 semaphore = 0;
	int result, failure = 0;

	for (u32 i = 0; i < at->ends[ROLE_PLACE]; i++) {
		const struct spile_semaphore_details *wanted = details_of(at->probes[i])->semaphore;

		if (wanted && wanted->is_left_to_kernel)
			semaphore = wanted->data_offset;
	}
	if (at->ends[ROLE_PLACE] == 1 && at->ends[ROLES - 1] == 1 &&
	    !details_of(at->probes[0])->repeats)
		at->kernel.consumer.handler = on_plain_hit;
	result = at->kernel.offset ? compat_uprobe_register(&at->kernel, semaphore) : -EOPNOTSUPP;
	at->is_registered = !result;
	for (u32 i = 0; i < at->ends[ROLES - 1]; i++)
		failure = spile_note_arming(at->probes[i], result) ?: failure;
	return failure;
}

/*
 * A breakpoint gives each process that it reaches a private copy of its page. Which processes those
 * are is not known beforehand, so there must be memory for all.
 */
static int check_room_for_page(const struct breakpoint *at, u32 processes)
{
	const bool is_on_new_page =
		at == at->set->breakpoints || at[-1].kernel.inode != at->kernel.inode ||
		at[-1].kernel.offset >> PAGE_SHIFT != at->kernel.offset >> PAGE_SHIFT;

	if (!is_on_new_page ||
	    (spile_can_spare((u64)processes << PAGE_SHIFT) && spile_claim_memory(PAGE_SIZE)))
		return 0;
	spile_note_arming(at->probes[0], -ENOMEM);
	return -ENOMEM;
}

static u32 count_processes(void)
{
	const struct task_struct *process;
	u32 count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += !(process->flags & PF_KTHREAD);
	rcu_read_unlock();
	return count;
}

int spile_breakpoints_insert(struct breakpoint_set *set)
{
	const u32 processes = count_processes();
	int result = plan_breakpoints(set);

	for (u32 i = 0; !result && i < set->count; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		result = check_room_for_page(&set->breakpoints[i], processes) ?:
				 register_breakpoint(&set->breakpoints[i]);
	}
	return result;
}

void spile_breakpoints_remove(struct breakpoint_set *set)
{
	for (struct breakpoint *at = set->breakpoints; at < set->breakpoints + set->count; at++) {
		if (at->is_registered)
			compat_uprobe_unregister(&at->kernel);
		at->is_registered = false;
	}
}

void spile_breakpoints_free(struct breakpoint_set *set)
{
	kvfree(set->probe_lists);
	kvfree(set->breakpoints);
}
