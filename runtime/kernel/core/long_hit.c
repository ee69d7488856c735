// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps a hit from holding its CPU's interrupts off for long.
 *
 * Counting statements is not enough, since one can sort a million keys. So a handler that could
 * take long also charges its work to `work_left`, in instructions, estimated from above. Each time
 * that runs out, after a slice of SPILE_WORK_SLICE, the handler comes here:
 *
 * - If interrupts were on when its probe fired, the hit pauses: it lets the waiting interrupts in,
 *   and goes on. It keeps its CPU and its locks, so it stays atomic on its globals. Soft interrupts
 *   wait for its end. Only LONGEST_HIT_SECONDS limits it. probes/timer.c arranges for a timer's
 * report to be such a hit.
 * - Otherwise interrupts cannot be turned on, and the hit fails once it has done `most_work`.
 *
 * Probes fire in those interrupts too. So for the pause, the hit is set aside with its record, and
 * the CPU's state is given spare buffers. Only a hit that needs one of the paused hit's locks is
 * skipped. It came with interrupts off, so it cannot pause in turn.
 *
 * On other CPUs, a hit that needs those locks waits for as long as they are held, by pausing too if
 * it can. A report over many keys thus delays the events of tasks, but does not lose them.
 */
#include "runtime/kernel/core/long_hit.h"

#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/handler.h"

#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

enum {
	/* Less than the 20 after which the kernel reports a CPU as locked up. */
	LONGEST_HIT_SECONDS = 15,
};

/* A CPU's record of its long hit, and the room to set that aside. */
struct long_hit {
	u64 began; /* in nanoseconds */
	bool holds_locks; /* it is counted in `hits_holding_locks` */
	struct irq_work epilogue;

	struct spile_context paused;
	u64 words[MOST_COPIED_WORDS];
	struct suspended_record record;
	char spare_buffers[] __aligned(SMP_CACHE_BYTES);
};

static atomic_t hits_holding_locks;

bool spile_long_hit_holds_locks(void)
{
	return atomic_read(&hits_holding_locks);
}

bool spile_can_pause(struct spile_context *c)
{
	const struct handler_state *state = handler_state_of(c);

	return state->long_hit && !state->paused && !irqs_disabled_flags(state->flags_at_hit);
}

static void mark_as_long(struct handler_state *state)
{
	if (state->context.pending & SPILE_PENDING_LONG)
		return;
	state->context.pending |= SPILE_PENDING_LONG;
	state->work_done = 0;
	if (spile_can_pause(&state->context))
		state->long_hit->began = ktime_get_mono_fast_ns();
}

void spile_long_hit_finish(struct spile_context *c)
{
	struct handler_state *state = handler_state_of(c);

	if (!spile_can_pause(c))
		return;
	if (state->long_hit->holds_locks)
		atomic_dec(&hits_holding_locks);
	state->long_hit->holds_locks = false;
	irq_work_queue(&state->long_hit->epilogue);
}

/* Only the interrupt matters. As it returns, the kernel runs the soft interrupts and the tasks
 * that have been kept waiting. */
static void run_epilogue(struct irq_work *work)
{
}

static void let_interrupts_in(struct handler_state *state)
{
	preempt_disable();
	compat_hold_soft_interrupts();
	barrier();
	state->busy = false;
	local_irq_enable();
	/* A processor may take no interrupt until after the next instruction. */
	cpu_relax();
	local_irq_disable();
	state->busy = true;
	barrier();
	compat_release_soft_interrupts();
	preempt_enable();
}

/* Saves all of the state that a hit in an interrupt overwrites, and puts it back afterwards. */
static void pause(struct handler_state *state)
{
	struct spile_context *c = &state->context;
	struct long_hit *hit = state->long_hit;
	struct pt_regs *const frameless_registers = state->frameless_registers;
	const unsigned long flags_at_hit = state->flags_at_hit;
	const bool holds_memory_lock = state->holds_memory_lock;
	const s32 until_sample = state->timing.until_sample;

	spile_ring_suspend_record(c, &hit->record);
	hit->paused = *c;
	memcpy(hit->words, state->words, sizeof(hit->words));
	spile_lay_out_buffers(c, hit->spare_buffers);
	c->pending = 0;
	c->is_within_pause = true;
	spile_use_spare_shares(c);
	state->holds_memory_lock = false;
	state->timing.until_sample = 1;
	state->paused = &hit->paused;

	let_interrupts_in(state);

	state->paused = NULL;
	state->timing.until_sample = until_sample;
	state->holds_memory_lock = holds_memory_lock;
	state->flags_at_hit = flags_at_hit;
	state->frameless_registers = frameless_registers;
	memcpy(state->words, hit->words, sizeof(hit->words));
	*c = hit->paused;
	spile_ring_resume_record(c, &hit->record);
}

/* A -DMAXACTION that raises the limit on work raises the limit on time by the same factor. */
static bool has_time_left(const struct long_hit *hit)
{
	return (ktime_get_mono_fast_ns() - hit->began) / NSEC_PER_SEC / LONGEST_HIT_SECONDS <
	       spile_script.most_work / SPILE_USUAL_WORK;
}

bool spile_pause_to_wait(struct spile_context *c)
{
	struct handler_state *state = handler_state_of(c);

	mark_as_long(state);
	pause(state);
	return has_time_left(state->long_hit);
}

static bool fail_for_work(struct spile_context *c)
{
	c->work_left = -1;
	if (c->pending & SPILE_PENDING_UNCATCHABLE)
		return false;
	spile_fail(c, "MAXACTION exceeded");
	spile_advise(
		c,
		spile_can_pause(c) ?
			"this hit has kept its CPU for too long: give it fewer sorts and slices, or raise -DMAXACTION=N" :
			"this hit came with interrupts off and would keep them off for too long: move its sorts, slices and loops to a timer or an end probe, or raise -DMAXACTION=N");
	c->pending |= SPILE_PENDING_UNCATCHABLE;
	return false;
}

static bool pause_and_go_on(struct handler_state *state)
{
	struct long_hit *hit = state->long_hit;

	if (!hit->holds_locks && state->context.pending & SPILE_PENDING_LOCKS) {
		hit->holds_locks = true;
		atomic_inc(&hits_holding_locks);
		spile_open_locks(&state->context);
	}
	pause(state);
	return has_time_left(hit);
}

bool spile_renew_work(struct spile_context *c)
{
	struct handler_state *state = handler_state_of(c);
	const u64 slice = SPILE_WORK_SLICE - c->work_left;

	c->work_left = SPILE_WORK_SLICE;
	if (c->probe->context == SPILE_IN_SLEEPABLE) {
		cond_resched();
		return !fatal_signal_pending(current) || fail_for_work(c);
	}
	mark_as_long(state);
	state->work_done += slice;
	if (spile_can_pause(c) ? pause_and_go_on(state) :
				 state->work_done <= spile_script.most_work)
		return true;
	return fail_for_work(c);
}

static u64 work_remaining(struct spile_context *c)
{
	u64 done = SPILE_WORK_SLICE - c->work_left;

	if (c->probe->context == SPILE_IN_SLEEPABLE || spile_can_pause(c))
		return spile_script.most_work;
	if (c->pending & SPILE_PENDING_LONG)
		done += handler_state_of(c)->work_done;
	return spile_script.most_work - min(done, spile_script.most_work);
}

bool spile_admit_work(struct spile_context *c, u64 work)
{
	return c->probe->context == SPILE_IN_SLEEPABLE || spile_can_pause(c) ||
	       work <= work_remaining(c) || fail_for_work(c);
}

u64 spile_work_for_one_call(struct spile_context *c)
{
	return work_remaining(c) / 2;
}

int spile_long_hits_add_cpu(struct spile_context *c)
{
	COMPAT_DEFINE_PROMPT_IRQ_WORK(epilogue, run_epilogue);
	const size_t size =
		sizeof(struct long_hit) + spile_lay_out_buffers(&(struct spile_context){}, NULL);
	struct long_hit *hit;

	if (!spile_script.has_long_hits)
		return 0;
	hit = spile_allocate_for_cpu(c, size);
	if (!hit)
		return -ENOMEM;
	hit->epilogue = epilogue;
	handler_state_of(c)->long_hit = hit;
	return 0;
}

void spile_long_hits_remove_cpu(struct spile_context *c)
{
	struct long_hit *hit = handler_state_of(c)->long_hit;

	if (hit)
		irq_work_sync(&hit->epilogue);
}
