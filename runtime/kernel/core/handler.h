/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry to a handler and the exit from it. Every hit of every probe passes through here, so the
 * usual path is inline in each provider's hook.
 *
 * An atomic handler runs in whatever context its event came, an NMI too. On the way in, a hit:
 *
 * 1. Tests that the run is tracing (run_state.h), and that it covers the hit (narrowing.c).
 * 2. Turns interrupts off, and sets its CPU's `busy` flag. A hit that finds the flag set is nested
 *    in another, and is counted and dropped.
 * 3. Fills in that CPU's context, and calls the handler. Some hits are timed (timing.c).
 *
 * The handler notes in `c->pending` all that it leaves undone: an open record, locks, an error. If
 * that is 0, as it is for a handler that only counts, the way out is one test. Otherwise
 * spile_handler_finish() publishes the record, releases the locks and reports the error, in that
 * order.
 *
 * A sleepable handler (begin, end, error and their kin) runs from a control call instead, with
 * interrupts on, and with a state and a ring of its own. Invariants:
 *
 * - A CPU's state belongs to the hit that set `busy`, so its fields need no atomics. A long hit
 *   lends it out during a pause (long_hit.c), and a trigger's handler lends it to trigger.start or
 *   trigger.stop.
 * - `c->pending` is 0 between hits. Entry sets only the few fields that every handler needs, and a
 *   handler sets up any others itself.
 * - Sleepable handlers run one at a time, and never beside an atomic one. So they take no locks.
 * - An atomic handler never sleeps, allocates or wakes a task, since it may have interrupted the
 *   scheduler or an allocator. It queues an irq_work for such things.
 */
#pragma once

#include "runtime/common/control.h"
#include "arch_cpu.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/narrowing.h"
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/core/stack_room.h"
#include "runtime/kernel/core/timing.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/transport/ring.h"

#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/sched.h>

enum {
	MOST_COPIED_WORDS = 5, /* of an event, by run_live() */
	MOST_OTHER_STACKS = 6, /* for interrupts, NMIs and the other exceptions */
};

/* There is one for each possible CPU, and one for the sleepable handlers. */
struct handler_state {
	struct spile_context context;
	bool busy; /* a handler is running on this CPU, or it has not been added to the run */
	bool holds_memory_lock; /* see memory/memory_lock.h */
	unsigned long flags_at_hit; /* the saved interrupt flags of the probed code */
	const struct spile_context *paused; /* the hit within whose pause this one runs, or NULL */
	struct cpu_timing timing;
	u64 words[MOST_COPIED_WORDS]; /* the copy of the event */
	struct ring ring;
	u64 nested_hits; /* dropped because `busy` was set */
	/* Where the kernel unwinds by frame pointers: the registers of a probe at a function's
	 * start, before its frame exists. Otherwise NULL. */
	struct pt_regs *frameless_registers;
	bool is_in_kretprobe; /* set only if COMPAT_FAULTS_COUNT_AS_MISSES */
	struct stack_bounds other_stacks[MOST_OTHER_STACKS];
	struct long_hit *long_hit; /* NULL if the script has none */
	u64 suppressed_errors; /* these can come at every hit, so each CPU counts its own */
	u64 work_done; /* in earlier slices, by a hit that cannot pause */
	u64 actions_granted, actions_in_reserve; /* a sleepable handler's statements */

	/* These belong to cpus.c. */
	bool is_added; /* the CPU has its buffers and its ring */
	u32 cpu_id; /* the kernel's number for it */
	struct cpu_block *blocks; /* all that was allocated for it, but its ring */
};

extern struct handler_state __percpu *spile_atomic_states;

/* Makes the sleepable state, and an empty one for each CPU. Returns 0 or -ENOMEM. */
int spile_handlers_create(void);
/* May be called though spile_handlers_create() failed or never ran. */
void spile_handlers_destroy(void);
/* Gives a CPU that is being added its buffers. Returns 0 or -ENOMEM. */
int spile_handler_state_init(struct handler_state *state);
/* These add up the counts of all the states, once no handler runs. Times are kept only with -t. */
void spile_handlers_add_totals(struct spile_totals *totals);
int spile_handlers_add_times(struct spile_probe_times *times);

/* Points the context at its buffers in `block`, and returns their size. With no block, it only
 * measures. */
size_t spile_lay_out_buffers(struct spile_context *c, char *block);

/* The context of the handler that is calling, or NULL if the caller is not in a handler. */
struct spile_context *spile_running_context(void);

/* Drops the mmap_lock that a hit took, which under PREEMPT_RT needs interrupts to be on. */
void spile_release_memory_lock(void);
/* Sees to all that is pending. Returns false if the hit was skipped, failed or aborted. */
bool spile_handler_finish(struct spile_context *c);
/* Only a control call may call this. */
void spile_run_sleepable(const struct spile_probe *probe);
/* Runs a sleepable handler that sees `task` as the current task. */
void spile_run_sleepable_for(const struct spile_probe *probe, struct task_struct *task);
/* Runs trigger.start or trigger.stop as an atomic handler, whatever the state of the run. The
 * caller may be the handler of a probe that is a trigger, if that has nothing pending. */
void spile_run_ungated(const struct spile_probe *probe);

/* Whether a hit would run now. Some probes, such as the triggers, also run before the start. */
static __always_inline bool spile_probe_is_live(const struct spile_probe *probe)
{
	if (likely(spile_run_is(RUN_ADMITS_ALL)))
		return true;
	if (spile_run_is(RUN_PROBES_ENABLED))
		return spile_narrowing_admits_hit(probe);
	return (probe->is_trigger || probe->runs_early) && spile_run_phase() == RUN_WAITING;
}

static inline struct handler_state *handler_state_of(struct spile_context *c)
{
	return container_of(c, struct handler_state, context);
}

static __always_inline bool handler_call(struct spile_context *c, const struct spile_probe *probe)
{
	c->probe = probe;
	c->task = current;
	probe->handler(c);
	return !c->pending || spile_handler_finish(c);
}

/* Runs a hit of a probe that is live. With a `word_count`, the event is that many words, which are
 * copied so that they never need the stack. */
static __always_inline bool run_live(const struct spile_probe *probe, void *event, u32 word_count,
				     struct pt_regs *registers)
{
	struct handler_state *state;
	unsigned long flags;
	bool completed = false, holds_memory_lock = false;

	local_irq_save(flags);
	state = this_cpu_ptr(spile_atomic_states);
	/* Only an NMI or a trap can come between the test and the store, and its hit leaves the
	 * flag as it found it. */
	if (likely(!state->busy)) {
		state->busy = true;
		barrier();
		state->flags_at_hit = flags;
#pragma GCC unroll 5
		for (u32 i = 0; i < word_count; i++)
			state->words[i] = ((const u64 *)event)[i];
		state->context.event = word_count ? state->words : event;
		state->context.registers = registers;
		if (likely(!arch_count_down(&state->timing.until_sample, probe->timing)))
			completed = handler_call(&state->context, probe);
		else
			completed = spile_call_timed(&state->context, probe);
		if (COMPAT_SPINLOCKS_SLEEP)
			swap(holds_memory_lock, state->holds_memory_lock);
		barrier();
		state->busy = false;
	} else {
		state->nested_hits++;
	}
	local_irq_restore(flags);
	if (holds_memory_lock)
		spile_release_memory_lock();
	return completed;
}

/* The way of a hit that needs more than one test. It is out of line, so that the usual hit keeps
 * nothing across a call. */
bool spile_run_if_live(const struct spile_probe *probe, void *event, struct pt_regs *registers);

/* Runs an atomic handler for one hit. Returns whether the handler ran to its end. */
static __always_inline bool spile_run_atomic(const struct spile_probe *probe, void *event,
					     struct pt_regs *registers)
{
	return likely(spile_run_is(RUN_ADMITS_ALL)) ? run_live(probe, event, 0, registers) :
						      spile_run_if_live(probe, event, registers);
}
