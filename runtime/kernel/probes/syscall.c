// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System calls, over the sys_enter and sys_exit tracepoints. The translator sorts the probes, so
 * those on one side of one call stand together.
 */
#include "arch_syscall.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/callers.h"
#include "runtime/kernel/probes/calls.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/syscalls/numbers.h"

#include <linux/hash.h>

struct probe_run {
	const struct spile_probe *first, *end;
};

/* One of these for entries, and one for returns. */
struct side {
	struct probe_run by_call[SPILE_SYSCALL_COUNT];
	bool wanted;
};

static struct side entries __read_mostly, returns __read_mostly;
static u16 call_by_number[ARCH_SYSCALL_NUMBERS] __read_mostly;

/*
 * Returns the call that has that number in the caller's ABI. A negative number is no call: a tracer
 * has skipped it, or it is the way back from sigreturn.
 */
static __always_inline enum spile_syscall identify(const struct pt_regs *regs, u32 number)
{
	if (likely(!arch_syscall_is_compat() && number < ARCH_SYSCALL_NUMBERS))
		return call_by_number[number];
	if ((s32)number < 0)
		return SPILE_SYS_NONE;
	if (!arch_syscall_is_compat())
		return SPILE_SYS_unknown;
	return arch_compat_syscall(regs, number) ?: SPILE_SYS_unknown;
}

static noinline void run_probes(const struct probe_run *run, struct pt_regs *regs)
{
	for (const struct spile_probe *probe = run->first; probe != run->end; probe++)
		spile_run_atomic(probe, NULL, regs);
}

/* The values of @entry. The key has the task and not its thread id, which execve can change. */
static struct call_store calls;

static struct call_key key_for(const struct spile_probe *probe)
{
	return (struct call_key){ (u64)current, (u64)probe };
}

static void keep_entry(const struct spile_probe *probe, struct pt_regs *regs)
{
	const struct spile_probe at_entry = spile_entry_probe(probe);
	struct call *call =
		spile_probe_is_live(probe) ? spile_call_enter(&calls, key_for(probe)) : NULL;
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_SAVED] = call ? (u64)call->bytes : 0 };

	if (!call)
		return;
	if (!spile_run_atomic(&at_entry, words, regs))
		call->key.frame = 0;
	spile_call_release(call);
}

static void run_with_entry(const struct spile_probe *probe, struct pt_regs *regs)
{
	struct call *call = spile_call_find(&calls, key_for(probe));
	u64 words[SPILE_CODE_WORDS] = { [SPILE_WORD_SAVED] = call ? (u64)call->bytes : 0 };

	if (!call) {
		spile_count_misses(probe, SPILE_MISSED_ENTRY, spile_probe_is_live(probe));
		return;
	}
	spile_run_atomic(probe, words, regs);
	call->key.frame = 0;
	call->age = 0;
	spile_call_release(call);
}

/*
 * Some calls overwrite their own number: execveat may return as execve, and sigreturn returns as no
 * call at all. The tasks that are inside such a call are noted here, with the true call. Each
 * always reaches sys_exit, even when it is killed, so no slot leaks.
 */
enum {
	RENUMBERED_BITS = 8,
	RENUMBERED_SLOTS = 1 << RENUMBERED_BITS
};

static struct renumbered_call {
	struct task_struct *task;
	enum spile_syscall call;
} renumbered[RENUMBERED_SLOTS];

static bool changes_its_number(enum spile_syscall call)
{
	return call == SPILE_SYS_execveat || call == SPILE_SYS_rt_sigreturn ||
	       call == SPILE_SYS_sigreturn;
}

/* Finds a slot that `holder` has, where NULL means a free one, and gives it to the current task. */
static struct renumbered_call *claim_slot(struct task_struct *holder)
{
	const u32 start = hash_ptr(current, RENUMBERED_BITS);

	for (u32 i = 0; i < RENUMBERED_SLOTS; i++) {
		struct renumbered_call *slot = &renumbered[(start + i) % RENUMBERED_SLOTS];

		if (READ_ONCE(slot->task) == holder &&
		    cmpxchg(&slot->task, holder, current) == holder)
			return slot;
	}
	return NULL;
}

static void on_enter_renumbered(void *unused, struct pt_regs *regs, long number)
{
	const enum spile_syscall call = identify(regs, number);
	struct renumbered_call *slot = changes_its_number(call) ? claim_slot(NULL) : NULL;

	if (slot)
		slot->call = call;
}

static void on_enter(void *unused, struct pt_regs *regs, long number)
{
	const struct probe_run *run = &entries.by_call[identify(regs, number)];

	if (run->first)
		run_probes(run, regs);
}

static void on_enter_noting(void *unused, struct pt_regs *regs, long number)
{
	spile_note_call();
	on_enter(unused, regs, number);
}

static void on_enter_keeping(void *unused, struct pt_regs *regs, long number)
{
	const struct probe_run *run = &returns.by_call[identify(regs, number)];

	for (const struct spile_probe *probe = run->first; probe != run->end; probe++)
		if (probe->entry_handler)
			keep_entry(probe, regs);
}

static noinline void run_return_probes(const struct probe_run *run, struct pt_regs *regs)
{
	const bool is_recent = spile_call_is_recent();

	for (const struct spile_probe *probe = run->first; probe != run->end; probe++)
		if (is_recent && probe->entry_handler)
			run_with_entry(probe, regs);
		else if (is_recent || probe->is_trigger)
			spile_run_atomic(probe, NULL, regs);
}

static bool tracks_renumbering __read_mostly;

static enum spile_syscall true_call(enum spile_syscall apparent)
{
	struct renumbered_call *slot = claim_slot(current);
	const enum spile_syscall call = slot ? slot->call : apparent;

	if (slot)
		smp_store_release(&slot->task, NULL);
	return call;
}

/* A new task returns to user space from its parent's clone or fork, a call that it never made. */
static bool is_new_child(enum spile_syscall call, const struct pt_regs *regs)
{
	return (call == SPILE_SYS_clone || call == SPILE_SYS_clone3 || call == SPILE_SYS_fork ||
		call == SPILE_SYS_vfork) &&
	       !arch_syscall_result(regs);
}

static void on_exit(void *unused, struct pt_regs *regs, long result)
{
	enum spile_syscall call = identify(regs, arch_syscall_number(regs));

	if (unlikely(tracks_renumbering) &&
	    (call == SPILE_SYS_NONE || call == SPILE_SYS_execve || changes_its_number(call)))
		call = true_call(call);
	if (returns.by_call[call].first && !is_new_child(call, regs))
		run_return_probes(&returns.by_call[call], regs);
}

/*
 * sys_exit is attached first, so that no task is noted at its entry and then missed at its return.
 */
static struct hook hooks[] = { { "sys_exit", on_exit },
			       { "sys_enter", on_enter_renumbered },
			       { "sys_enter", on_enter_noting },
			       { "sys_enter", on_enter },
			       { "sys_enter", on_enter_keeping } };
static bool only_entries, keeps_entries;
static const bool *const hooks_wanted[] = { &returns.wanted, &tracks_renumbering, &returns.wanted,
					    &only_entries, &keeps_entries };

static void index_probes(const struct spile_probe_group *group)
{
	for (u32 number = 0; number < ARCH_SYSCALL_NUMBERS; number++)
		call_by_number[number] = spile_calls_by_number[number] ?: SPILE_SYS_unknown;
	for (u32 i = 0; i < group->count; i++) {
		const struct spile_probe *probe = &group->probes[i];
		const enum spile_syscall call = probe->syscall.call;
		struct side *side = probe->syscall.on_return ? &returns : &entries;

		if (probe->syscall.never_fires)
			continue;
		side->wanted = true;
		keeps_entries |= !!probe->entry_handler;
		side->by_call[call].first = side->by_call[call].first ?: probe;
		side->by_call[call].end = probe + 1;
		if (side == &returns && (call == SPILE_SYS_execve || changes_its_number(call)))
			tracks_renumbering = true;
	}
}

static void disarm(const struct spile_probe_group *group)
{
	spile_hooks_detach(hooks, ARRAY_SIZE(hooks));
	if (returns.wanted)
		spile_callers_stop();
	spile_calls_destroy(&calls);
}

static int arm(const struct spile_probe_group *group)
{
	int result;

	index_probes(group);
	only_entries = !returns.wanted;
	result = returns.wanted ? spile_callers_start() : 0;
	if (!result && keeps_entries)
		result = spile_calls_create(&calls, group);
	for (u32 i = 0; !result && i < ARRAY_SIZE(hooks); i++)
		if (*hooks_wanted[i])
			result = spile_hook_attach(&hooks[i]);
	return result;
}

const struct spile_provider spile_syscall_provider = { .arm = arm, .disarm = disarm };
