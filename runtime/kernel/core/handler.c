// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/handler.h"

#include "runtime/kernel/containers/waits.h"
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/long_hit.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/outcome.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/sched/signal.h>
#include <linux/slab.h>

enum {
	ACTIONS_BETWEEN_YIELDS = 10000,
	ACTIONS_FOR_A_SUMMARY = 100000,
};

/* A copy of a probe, whose handler changes the task and then calls the real one. */
struct probe_for_task {
	struct spile_probe probe;
	void (*handler)(struct spile_context *c);
	struct task_struct *task;
};

struct handler_state __percpu *spile_atomic_states __read_mostly;
static struct handler_state sleepable_state;
static struct task_struct *sleepable_runner; /* NULL unless a sleepable handler is running */

/* Gives out parts of one block, each on cache lines of its own. With no block, it only measures. */
static void *carve(char *block, size_t *used, size_t size)
{
	*used += ALIGN(size, SMP_CACHE_BYTES);
	return block ? block + *used - ALIGN(size, SMP_CACHE_BYTES) : NULL;
}

size_t spile_lay_out_buffers(struct spile_context *c, char *block)
{
	const size_t string_size = sizeof(struct spile_string) + spile_script.string_room + 1;
	size_t used = 0;

	c->frames = carve(block, &used, spile_script.frames_size);
	c->scratch = carve(block, &used, spile_script.scratch_size);
	c->error = carve(block, &used, sizeof(*c->error) + ERROR_MESSAGE_ROOM + 1);
	c->matched_text = carve(block, &used, string_size);
	c->tokens = carve(block, &used, string_size);
	return used;
}

static size_t lay_out(struct handler_state *state, char *block)
{
	struct spile_context *c = &state->context;
	size_t used = spile_lay_out_buffers(c, block);

	spile_shares_init(c, carve(block, &used, spile_shares_size()));
	if (state != &sleepable_state)
		c->deltas = carve(block, &used, spile_script.deltas_size);
	if (spile_script.times_probes) {
		state->timing.by_probe = carve(
			block, &used, spile_script.probe_count * sizeof(struct spile_probe_times));
		c->wait_log = carve(block, &used, spile_wait_log_size());
	}
	return used;
}

static int state_init(struct handler_state *state, char *block)
{
	lay_out(state, block);
	state->context.string_room = spile_script.string_room;
	state->context.ring = &state->ring;
	state->timing.until_sample = 1;
	return block ? 0 : -ENOMEM;
}

int spile_handler_state_init(struct handler_state *state)
{
	return state_init(state, spile_allocate_for_cpu(&state->context, lay_out(state, NULL)));
}

int spile_handlers_create(void)
{
	struct handler_state *state = &sleepable_state;
	int cpu;

	spile_atomic_states = alloc_percpu(struct handler_state);
	if (!spile_atomic_states)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(spile_atomic_states, cpu)->busy = true;
	/* A sleepable handler never runs beside an atomic one, so it can share number 0. */
	state->context.cpu = 0;
	return state_init(state, spile_allocate_zeroed(1, lay_out(state, NULL))) ?:
		       spile_transport_add_ring(&state->ring);
}

void spile_handlers_destroy(void)
{
	kvfree(sleepable_state.context.frames);
	memset(&sleepable_state, 0, sizeof(sleepable_state));
	free_percpu(spile_atomic_states);
	spile_atomic_states = NULL;
}

static void add_state_totals(const struct handler_state *state, struct spile_totals *totals)
{
	totals->suppressed_errors += state->suppressed_errors;
	totals->lost_records += state->ring.lost_records;
	totals->cut_records += state->ring.cut_records;
	totals->skipped[SPILE_SKIPPED_NESTED] += state->nested_hits;
}

void spile_handlers_add_totals(struct spile_totals *totals)
{
	add_state_totals(&sleepable_state, totals);
	for (u32 cpu = 0; cpu < spile_cpu_count(); cpu++)
		add_state_totals(handler_state_of(spile_cpu_context(cpu)), totals);
}

int spile_handlers_add_times(struct spile_probe_times *times)
{
	if (!spile_script.times_probes || times->probe >= spile_script.probe_count)
		return -EINVAL;
	spile_probe_times_merge(times, &sleepable_state.timing.by_probe[times->probe]);
	for (u32 cpu = 0; cpu < spile_cpu_count(); cpu++) {
		const struct handler_state *state = handler_state_of(spile_cpu_context(cpu));

		spile_probe_times_merge(times, &state->timing.by_probe[times->probe]);
	}
	return 0;
}

struct spile_context *spile_running_context(void)
{
	struct handler_state *state;

	if (sleepable_runner)
		return in_task() && sleepable_runner == current ? &sleepable_state.context : NULL;
	if (!irqs_disabled() || !spile_atomic_states)
		return NULL;
	state = raw_cpu_ptr(spile_atomic_states);
	return state->busy && state->is_added ? &state->context : NULL;
}

void spile_release_memory_lock(void)
{
	mmap_read_unlock(current->mm);
}

/* The record goes before the locks, so that output is in the order in which globals changed. */
bool spile_handler_finish(struct spile_context *c)
{
	const bool completed = !(c->pending & (SPILE_PENDING_SKIPPED | SPILE_UNWINDING));

	if (c->pending & SPILE_PENDING_RECORD)
		spile_ring_close_record(c, !(c->pending & SPILE_PENDING_SKIPPED));
	if (c->pending & SPILE_PENDING_LOCKS)
		spile_release_locks(c);
	if (unlikely(c->pending & SPILE_PENDING_LONG))
		spile_long_hit_finish(c);
	if (unlikely(c->pending & SPILE_PENDING_SKIPPED))
		spile_count_skip(c, spile_long_hit_holds_locks());
	if (unlikely(c->pending & SPILE_PENDING_ERROR))
		spile_count_error(c);
	c->pending = 0;
	return completed;
}

bool spile_run_if_live(const struct spile_probe *probe, void *event, struct pt_regs *registers)
{
	return spile_probe_is_live(probe) && run_live(probe, event, 0, registers);
}

void spile_run_sleepable(const struct spile_probe *probe)
{
	struct handler_state *state = &sleepable_state;

	spile_fold_deltas(NULL);
	state->actions_granted = spile_script.most_sleepable_actions;
	if (spile_script.storage)
		state->actions_granted +=
			spile_script.actions_per_entry * spile_script.storage->count_entries();
	state->actions_in_reserve = state->actions_granted;
	state->context.work_left = SPILE_WORK_SLICE;
	sleepable_runner = current;
	spile_call_timed(&state->context, probe);
	sleepable_runner = NULL;
	cond_resched();
}

static void run_as_other(struct spile_context *c)
{
	const struct probe_for_task *wrapper = container_of(c->probe, struct probe_for_task, probe);

	c->task = wrapper->task;
	wrapper->handler(c);
}

void spile_run_sleepable_for(const struct spile_probe *probe, struct task_struct *task)
{
	struct probe_for_task wrapper = { *probe, probe->handler, task };

	wrapper.probe.handler = run_as_other;
	spile_run_sleepable(&wrapper.probe);
}

void spile_run_ungated(const struct spile_probe *probe)
{
	const struct spile_probe *outer;
	struct handler_state *state;
	unsigned long flags;
	bool was_busy;

	local_irq_save(flags);
	state = this_cpu_ptr(spile_atomic_states);
	if (!state->is_added) {
		state->nested_hits++;
		local_irq_restore(flags);
		return;
	}
	was_busy = state->busy;
	state->busy = true;
	barrier();
	state->flags_at_hit = flags;
	outer = state->context.probe;
	state->context.event = NULL;
	state->context.registers = NULL;
	spile_call_timed(&state->context, probe);
	state->context.probe = outer;
	barrier();
	state->busy = was_busy;
	local_irq_restore(flags);
}

bool spile_renew_actions(struct spile_context *c)
{
	struct handler_state *state = handler_state_of(c);

	while (c->actions_left < 0 && state->actions_in_reserve && !fatal_signal_pending(current)) {
		const u64 more = min_t(u64, state->actions_in_reserve, ACTIONS_BETWEEN_YIELDS);

		state->actions_in_reserve -= more;
		c->actions_left += more;
		cond_resched();
	}
	if (c->actions_left >= 0)
		return true;
	spile_fail(c, "MAXACTION exceeded");
	spile_advise(c, "this handler may run %llu statements: raise that with -DMAXACTION%s=N",
		     state->actions_granted ?: spile_script.most_actions,
		     state->actions_granted ? "_INTERRUPTIBLE" : "");
	c->pending |= SPILE_PENDING_UNCATCHABLE;
	return false;
}

/* The extra statements are given once in a hit, so that a loop cannot keep asking for them. */
void spile_allow_summary(struct spile_context *c)
{
	if (!(c->pending & SPILE_PENDING_SUMMARY))
		c->actions_left += ACTIONS_FOR_A_SUMMARY;
	c->pending |= SPILE_PENDING_SUMMARY;
}
