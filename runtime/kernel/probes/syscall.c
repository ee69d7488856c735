// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * System calls, over the sys_enter and sys_exit tracepoints. The translator sorts the probes, so
 * those on one side of one call stand together.
 *
 * Every call on the machine passes through here. So each tracepoint has one hook, which the kernel
 * then calls directly, and a table of shortcuts by number settles the usual native call: one that
 * has no probe, or just one. All else goes the long way.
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
	/* By native number: the call's only probe, NULL if there is nothing to do, or LONG_WAY. */
	const struct spile_probe *shortcuts[ARCH_SYSCALL_NUMBERS];
	bool wanted;
};

#define LONG_WAY ((const struct spile_probe *)1)

static __always_inline bool is_a_probe(const struct spile_probe *shortcut)
{
	return (unsigned long)shortcut > (unsigned long)LONG_WAY;
}

static struct side entries __read_mostly, returns __read_mostly;
static bool tracks_renumbering __read_mostly, keeps_entries __read_mostly;

/*
 * Returns the call that has that number in the caller's ABI. A negative number is no call: a tracer
 * has skipped it, or it is the way back from sigreturn.
 */
static enum spile_syscall identify(const struct pt_regs *regs, u32 number)
{
	if ((s32)number < 0)
		return SPILE_SYS_NONE;
	if (arch_syscall_is_compat())
		return arch_compat_syscall(regs, number) ?: SPILE_SYS_unknown;
	return number < ARCH_SYSCALL_NUMBERS && spile_calls_by_number[number] ?
		       spile_calls_by_number[number] :
		       SPILE_SYS_unknown;
}

static __always_inline const struct spile_probe *shortcut_for(const struct side *side, u32 number)
{
	return likely(!arch_syscall_is_compat() && number < ARCH_SYSCALL_NUMBERS) ?
		       side->shortcuts[number] :
		       LONG_WAY;
}

static noinline void run_probe(const struct spile_probe *probe, struct pt_regs *regs)
{
	spile_run_atomic(probe, NULL, regs);
}

/* The values of @entry. The key has the task and not its thread id, which execve can change. */
static struct call_store calls __read_mostly;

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
 * always reaches sys_exit, even when it is killed, so no slot leaks. A thread that is not its
 * process's first is noted in execve too, since it returns under another id.
 */
enum {
	RENUMBERED_BITS = 8,
	RENUMBERED_SLOTS = 1 << RENUMBERED_BITS
};

static struct renumbered_call {
	struct task_struct *task;
	enum spile_syscall call;
	bool is_recent; /* as spile_call_is_recent() said at the entry */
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

static noinline void enter_the_long_way(u32 number, struct pt_regs *regs)
{
	const enum spile_syscall call = identify(regs, number);
	const struct probe_run *run = &entries.by_call[call];
	const bool is_noted = changes_its_number(call) ||
			      (call == SPILE_SYS_execve && current->pid != current->tgid);
	struct renumbered_call *slot = tracks_renumbering && is_noted ? claim_slot(NULL) : NULL;

	if (slot) {
		slot->call = call;
		slot->is_recent = spile_call_is_recent();
	}
	for (const struct spile_probe *probe = run->first; probe != run->end; probe++)
		run_probe(probe, regs);
	run = &returns.by_call[call];
	for (const struct spile_probe *probe = run->first; keeps_entries && probe != run->end;
	     probe++)
		if (probe->entry_handler)
			keep_entry(probe, regs);
}

static __always_inline void enter(struct pt_regs *regs, u32 number)
{
	const struct spile_probe *probe = shortcut_for(&entries, number);

	if (is_a_probe(probe))
		run_probe(probe, regs);
	else if (unlikely(probe))
		enter_the_long_way(number, regs);
}

static void on_enter(void *unused, struct pt_regs *regs, long number)
{
	enter(regs, number);
}

static void on_enter_noting(void *unused, struct pt_regs *regs, long number)
{
	spile_note_call();
	enter(regs, number);
}

static enum spile_syscall true_call(enum spile_syscall apparent, bool *is_recent)
{
	struct renumbered_call *slot = claim_slot(current);
	const enum spile_syscall call = slot ? slot->call : apparent;

	if (slot) {
		*is_recent |= slot->is_recent;
		smp_store_release(&slot->task, NULL);
	}
	return call;
}

static bool may_be_renumbered(enum spile_syscall apparent)
{
	return tracks_renumbering && (apparent == SPILE_SYS_NONE || apparent == SPILE_SYS_execve ||
				      changes_its_number(apparent));
}

static bool makes_a_task(enum spile_syscall call)
{
	return call == SPILE_SYS_clone || call == SPILE_SYS_clone3 || call == SPILE_SYS_fork ||
	       call == SPILE_SYS_vfork;
}

static noinline void exit_the_long_way(struct pt_regs *regs)
{
	const enum spile_syscall apparent = identify(regs, arch_syscall_number(regs));
	bool is_recent = spile_call_is_recent();
	const enum spile_syscall call =
		may_be_renumbered(apparent) ? true_call(apparent, &is_recent) : apparent;
	const struct probe_run *run = &returns.by_call[call];

	/* A new task returns to user space from its parent's call, which it never made. */
	if (makes_a_task(call) && !arch_syscall_result(regs))
		return;
	for (const struct spile_probe *probe = run->first; probe != run->end; probe++)
		if (is_recent && probe->entry_handler)
			run_with_entry(probe, regs);
		else if (is_recent || probe->is_trigger)
			run_probe(probe, regs);
}

static void on_exit(void *unused, struct pt_regs *regs, long result)
{
	const struct spile_probe *probe = shortcut_for(&returns, arch_syscall_number(regs));

	if (is_a_probe(probe)) {
		if (likely(spile_call_is_recent()))
			run_probe(probe, regs);
	} else if (unlikely(probe)) {
		exit_the_long_way(regs);
	}
}

/*
 * sys_exit is attached first, so that no task is noted at its entry and then missed at its return.
 */
static struct hook hooks[] = { { "sys_exit", on_exit },
			       { "sys_enter", on_enter_noting },
			       { "sys_enter", on_enter } };
static bool only_entries;
static const bool *const hooks_wanted[] = { &returns.wanted, &returns.wanted, &only_entries };

static const struct spile_probe *only_probe_of(const struct probe_run *run)
{
	return run->end - run->first > 1 ? LONG_WAY : run->first;
}

static void find_shortcuts(u32 number)
{
	const enum spile_syscall call = spile_calls_by_number[number] ?: SPILE_SYS_unknown;
	const struct probe_run *at_return = &returns.by_call[call];
	bool keeps_entry = false, is_trigger = false;

	for (const struct spile_probe *probe = at_return->first; probe != at_return->end; probe++) {
		keeps_entry |= !!probe->entry_handler;
		is_trigger |= probe->is_trigger;
	}
	entries.shortcuts[number] = keeps_entry || may_be_renumbered(call) ?
					    LONG_WAY :
					    only_probe_of(&entries.by_call[call]);
	returns.shortcuts[number] =
		keeps_entry || is_trigger || may_be_renumbered(call) || makes_a_task(call) ?
			LONG_WAY :
			only_probe_of(at_return);
}

static void index_probes(const struct spile_probe_group *group)
{
	for (u32 i = 0; i < group->count; i++) {
		const struct spile_probe *probe = &group->probes[i];
		const enum spile_syscall call = probe->syscall.call;
		struct side *side = probe->syscall.on_return ? &returns : &entries;

		if (probe->syscall.never_fires || spile_probe_is_turned_off(probe))
			continue;
		side->wanted = true;
		keeps_entries |= !!probe->entry_handler;
		side->by_call[call].first = side->by_call[call].first ?: probe;
		side->by_call[call].end = probe + 1;
		if (side == &returns && (call == SPILE_SYS_execve || changes_its_number(call)))
			tracks_renumbering = true;
	}
	for (u32 number = 0; number < ARCH_SYSCALL_NUMBERS; number++)
		find_shortcuts(number);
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
	only_entries = entries.wanted && !returns.wanted;
	result = returns.wanted ? spile_callers_start() : 0;
	if (!result && keeps_entries)
		result = spile_calls_create(&calls, group);
	for (u32 i = 0; !result && i < ARRAY_SIZE(hooks); i++)
		if (*hooks_wanted[i])
			result = spile_hook_attach(&hooks[i]);
	return result;
}

const struct spile_provider spile_syscall_provider = { .arm = arm, .disarm = disarm };
