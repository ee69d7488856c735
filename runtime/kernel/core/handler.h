/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs handlers. An atomic one has interrupts off and its CPU's state to itself, but for the pauses
 * of long_hit.c. A sleepable one is run from a control call, one at a time, with a state and a ring
 * of its own.
 */
#pragma once

#include "runtime/common/control.h"
#include "arch_cpu.h"
#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/core/stack_room.h"
#include "runtime/kernel/core/timing.h"
#include "runtime/kernel/script.h"
#include "runtime/kernel/transport/ring.h"

#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/sched.h>

enum {
	MOST_COPIED_WORDS = 5,
	MOST_OTHER_STACKS = 6, /* for interrupts, NMIs and the other exceptions */
};

struct handler_state {
	struct spile_context context;
	bool busy;
	bool holds_memory_lock; /* see data/memory_lock.h */
	unsigned long flags_at_hit; /* which say whether interrupts were on */
	const struct spile_context *paused; /* the hit within whose pause this one runs, or NULL */
	struct cpu_timing timing;
	u64 words[MOST_COPIED_WORDS];
	struct ring ring;
	u64 nested_hits;
	/* Those of a probe at a function's start, on a kernel that unwinds by frame pointers. */
	struct pt_regs *frameless_registers;
	struct stack_bounds other_stacks[MOST_OTHER_STACKS];
	struct long_hit *long_hit; /* NULL if the script has none */
	u64 work_done; /* in earlier slices, by a hit that cannot pause */
	u64 actions_granted, actions_in_reserve; /* for a sleepable handler */
};

extern struct handler_state __percpu *spile_atomic_states;

int spile_handlers_create(void);
void spile_handlers_destroy(void);
void spile_handlers_add_totals(struct spile_totals *totals);
int spile_handlers_add_times(struct spile_probe_times *times);

/* Points the context at its buffers in `block`, and returns their size. With no block, it only
 * measures. */
size_t spile_lay_out_buffers(struct spile_context *c, char *block);

/* That of the handler that is calling, or NULL if none is. */
struct spile_context *spile_running_context(void);

void spile_release_memory_lock(void);
bool spile_handler_finish(struct spile_context *c);
void spile_run_sleepable(const struct spile_probe *probe);
/* The same, with that as the current task. */
void spile_run_sleepable_for(const struct spile_probe *probe, struct task_struct *task);
/* For trigger.start and trigger.stop, which may be run from within the handler of a probe that is a
 * trigger. */
void spile_run_ungated(const struct spile_probe *probe);

/* Whether a hit would run now. A probe that is itself a trigger also runs before the start. */
static __always_inline bool spile_probe_is_live(const struct spile_probe *probe)
{
	return likely(spile_run_is(RUN_PROBES_ENABLED)) ||
	       (probe->is_trigger && spile_run_phase() == RUN_WAITING);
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

/* With a `word_count`, the event is that many words, which are copied so that they never need the
 * stack. */
static __always_inline bool run_atomic(const struct spile_probe *probe, void *event, u32 word_count,
				       struct pt_regs *registers)
{
	struct handler_state *state;
	unsigned long flags;
	bool completed = false, holds_memory_lock = false;

	if (!spile_probe_is_live(probe))
		return false;
	local_irq_save(flags);
	state = this_cpu_ptr(spile_atomic_states);
	/* Only an NMI or a trap can get in here, and it leaves the flag as it found it. */
	if (likely(!state->busy)) {
		state->busy = true;
		barrier();
		state->flags_at_hit = flags;
#pragma GCC unroll 5
		for (u32 i = 0; i < word_count; i++)
			state->words[i] = ((const u64 *)event)[i];
		state->context.event = word_count ? state->words : event;
		state->context.registers = registers;
		if (likely(!count_down(&state->timing.until_sample, probe->timing)))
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

/* Returns whether the handler ran to its end. */
static __always_inline bool spile_run_atomic(const struct spile_probe *probe, void *event,
					     struct pt_regs *registers)
{
	return run_atomic(probe, event, 0, registers);
}
