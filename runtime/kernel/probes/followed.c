// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * kernel.followed.return: the return of every kernel function in the threads that a script follows.
 *
 * A kretprobe for each function would take minutes to register, and would slow every thread. So one
 * ftrace hook covers all functions, those of present and future modules too, and leaves at once
 * unless the thread is followed. If it is, the hook hands the call to a single kretprobe, which is
 * registered on a function that nothing calls. The kernel's own trampoline then catches the return,
 * so its unwinder, the death of a thread and the end of the run are all provided for.
 *
 * The invariants:
 *
 * - Only a thread itself changes its state while it is followed, and never in an interrupt.
 * - A call is handed over as the kernel's own kprobes would do it: never inside another kprobe, and
 *   with current_kprobe set. That also keeps the hook out of the functions that it calls itself.
 * - Every call that is handed over returns, unless its thread dies. The translator leaves out the
 *   functions of which that is not so.
 */
#include "arch_calls.h"
#include "arch_kernel_stack.h"
#include "runtime/kernel/compat/ftrace_hook.h"
#include "runtime/kernel/compat/kprobes.h"
#include "runtime/kernel/constants/constants.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/library.h"

#include <linux/threads.h>

enum {
	CALLS_IN_PROGRESS = 16384,
	/* A return is passed over if the stack has less room than this for its handler. */
	LEAST_STACK_ROOM = 3072,
};

/* A thread's state is 0 unless it is followed. */
enum {
	NEXT_DEPTH = 0x7f, /* these bits hold the depth that its next call will have, from 1 */
	HAS_MISSED = 0x80,
};

struct followed_call {
	u64 function;
	u64 stale_result; /* what the result's register held at the entry */
	u8 depth;
	u8 kind; /* an enum spile_result_kind */
};

static const struct spile_probe_group *probes __read_mostly;
static u8 *states __read_mostly; /* for every thread id */
static struct kprobe *__percpu *running_kprobe __read_mostly;
static u64 text_start __read_mostly;
static struct kretprobe returns;
static struct ftrace_ops entries;
static bool has_returns, has_entries;

/* The id is rotated, so that threads with neighbouring ids write different cache lines. */
static __always_inline u8 *state_of(u8 *table, u32 thread)
{
	return &table[thread * L1_CACHE_BYTES % PID_MAX_LIMIT +
		      thread / (PID_MAX_LIMIT / L1_CACHE_BYTES)];
}

static enum spile_result_kind kind_of(u64 function)
{
	const struct spile_followed_group_details *details = probes->details;
	const u64 *const runs = details->result_kinds.items;
	u32 low = 0;

	for (u32 high = details->result_kinds.count; high - low > 1;) {
		const u32 middle = low + (high - low) / 2;

		if (runs[middle] / SPILE_RESULT_KINDS <= function - text_start)
			low = middle;
		else
			high = middle;
	}
	return runs[low] % SPILE_RESULT_KINDS;
}

/* Returns the number of the error that a call has returned, or 0. */
static u64 error_of(const struct followed_call *call, u64 result)
{
	/* A function with no result often leaves the register as it found it. */
	if (call->kind == SPILE_RESULT_NONE ||
	    (call->kind == SPILE_RESULT_UNKNOWN && result == call->stale_result))
		return 0;
	if (call->kind == SPILE_RESULT_INT ||
	    (call->kind == SPILE_RESULT_UNKNOWN && !upper_32_bits(result)))
		result = (s32)result;
	return spile_errno_name(-result) ? -result : 0;
}

/* The kretprobe's entry handler. Any result but 0 tells the kernel to leave the return alone. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	u8 *const state = state_of(states, current->pid);
	const u64 function = arch_pc(regs);
	const enum spile_result_kind kind = kind_of(function);

	if (kind == SPILE_RESULT_UNWATCHED)
		return 1;
	*(struct followed_call *)instance->data =
		(struct followed_call){ function, arch_function_result(regs), *state & NEXT_DEPTH,
					kind };
	++*state;
	arch_before_kretprobe(regs);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct followed_call *call = (const struct followed_call *)instance->data;
	u8 *const state = state_of(states, current->pid);
	const unsigned long resume = arch_pc(regs);
	u64 words[SPILE_FOLLOWED_WORDS] = {
		[SPILE_WORD_FUNCTION] = call->function,
		[SPILE_WORD_DEPTH] = call->depth,
		[SPILE_WORD_ERROR] = error_of(call, arch_function_result(regs)),
		[SPILE_WORD_CAN_FAIL] = call->kind != SPILE_RESULT_NONE,
		[SPILE_WORD_INTERRUPTS_OFF] = regs_irqs_disabled(regs),
	};

	if (!*state)
		return 0;
	*state = (*state & HAS_MISSED) | call->depth;
	arch_set_pc(regs, compat_return_address(instance, regs));
	for (u32 i = 0; i < probes->count; i++)
		if (!(spile_stack_has_room(LEAST_STACK_ROOM) &&
		      spile_run_atomic(&probes->probes[i], words, regs)) &&
		    *state)
			*state |= HAS_MISSED;
	arch_set_pc(regs, resume);
	return 0;
}

/* Interrupts are off. */
static void hand_over(u8 *state, struct pt_regs *regs)
{
	const int missed = READ_ONCE(returns.nmissed);
	const u8 before = *state;

	if ((before & NEXT_DEPTH) == NEXT_DEPTH) {
		*state |= HAS_MISSED;
		return;
	}
	raw_cpu_write(*running_kprobe, &returns.kp);
	returns.kp.pre_handler(&returns.kp, regs);
	raw_cpu_write(*running_kprobe, NULL);
	if (*state == before && READ_ONCE(returns.nmissed) != missed)
		*state |= HAS_MISSED;
}

/* While the machine is being suspended, a call may be left by another way than its return. */
static noinline void on_followed_call(u8 *state, unsigned long function, struct pt_regs *regs)
{
	const unsigned long resume = arch_pc(regs);
	unsigned long flags;

	if (!in_task() || system_state != SYSTEM_RUNNING)
		return;
	if (current->flags & PF_EXITING) {
		*state = 0;
		return;
	}
	local_irq_save(flags);
	if (!raw_cpu_read(*running_kprobe) && !raw_cpu_read(spile_atomic_states->busy)) {
		arch_set_pc(regs, function);
		hand_over(state, regs);
		arch_set_pc(regs, resume);
	}
	local_irq_restore(flags);
}

static notrace void on_call(unsigned long function, unsigned long caller, struct ftrace_ops *ops,
			    compat_hook_registers *saved)
{
	u8 *const state = state_of(states, current->pid);

	if (unlikely(*state) && compat_registers_of_hook(saved))
		on_followed_call(state, function, compat_registers_of_hook(saved));
}

/* All idle tasks have the id 0, and so cannot each have a state. */
void spile_follow_calls(struct spile_context *c)
{
	u8 *const table = READ_ONCE(states);

	if (table && current->pid && in_task())
		*state_of(table, current->pid) = 1;
}

int64_t spile_unfollow_calls(struct spile_context *c, int64_t thread)
{
	u8 *const table = READ_ONCE(states);
	u8 *state;
	bool saw_all;

	if (!table || (u64)thread >= PID_MAX_LIMIT)
		return false;
	state = state_of(table, thread);
	saw_all = *state && !(*state & HAS_MISSED);
	*state = 0;
	return saw_all;
}

/* The kretprobe must be registered somewhere. */
static noinline void spile_never_called(void)
{
	WRITE_ONCE(has_returns, false);
}

/*
 * Other threads pay for the hook at each call, and a large share of all calls go to these, which
 * return no error. Each pattern costs a pass over the kernel's symbols.
 */
static void leave_out_commonest(void)
{
	static const char *const patterns[] = { "_raw_*", "rcu_*", "__rcu_*", "preempt_count_*",
						"*cond_resched" };

	for (u32 i = 0; i < ARRAY_SIZE(patterns); i++) {
		char pattern[32]; /* the kernel writes to it */

		strscpy(pattern, patterns[i], sizeof(pattern));
		compat_leave_out(&entries, pattern);
	}
}

static int arm(const struct spile_probe_group *group)
{
	const struct spile_followed_group_details *details = group->details;
	int result;

	probes = group;
	running_kprobe = (__force void __percpu *)spile_resolve(details->current_kprobe);
	text_start = spile_resolve(details->text_start);
	states = spile_allocate_zeroed(PID_MAX_LIMIT, sizeof(*states));
	if (!states || !spile_claim_memory(compat_kretprobe_memory(CALLS_IN_PROGRESS,
								   sizeof(struct followed_call))))
		return -ENOMEM;
	returns = (struct kretprobe){
		.kp = { .addr = (kprobe_opcode_t *)spile_never_called,
			.flags = KPROBE_FLAG_DISABLED },
		.entry_handler = on_entry,
		.handler = on_return,
		.maxactive = CALLS_IN_PROGRESS,
		.data_size = sizeof(struct followed_call),
	};
	entries.func = on_call;
	entries.flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_PERMANENT;
	leave_out_commonest();
	result = register_kretprobe(&returns);
	has_returns = !result;
	result = result ?: register_ftrace_function(&entries);
	has_entries = !result;
	spile_note_arming(group->probes, result);
	return result;
}

/* Other providers' handlers may still be following and unfollowing threads. */
static void disarm(const struct spile_probe_group *group)
{
	u8 *const table = states;

	if (has_entries)
		unregister_ftrace_function(&entries);
	compat_free_left_out(&entries);
	if (has_returns)
		unregister_kretprobe(&returns);
	WRITE_ONCE(states, NULL);
	synchronize_rcu();
	kvfree(table);
}

const struct spile_provider spile_followed_provider = { .arm = arm, .disarm = disarm };
