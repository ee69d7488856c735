#include "runtime/kernel/core/handler.h"

#include "runtime/kernel/core/locks.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/sched/task_stack.h>
#include <linux/slab.h>

enum {
	/* Left for the frame of one script function, and for the runtime and kernel code under it.
	 */
	STACK_MARGIN = 4096,
	/* What calls may use of an interrupt stack, whose bounds a module cannot ask for. */
	INTERRUPT_STACK_ALLOWANCE = 3072,
};

struct handler_state __percpu *spile_atomic_states __read_mostly;
static struct handler_state sleepable_state;

static int state_init(struct handler_state *state, u32 ring_index, int node)
{
	struct spile_context *c = &state->context;

	c->string_room = spile_script.string_room;
	c->frames = kvmalloc_node(spile_script.frames_size, GFP_KERNEL, node);
	c->error = kmalloc_node(sizeof(*c->error) + ERROR_MESSAGE_ROOM + 1, GFP_KERNEL, node);
	spile_transport_init_ring(&state->ring, ring_index);
	return c->frames && c->error ? 0 : -ENOMEM;
}

static void state_deinit(struct handler_state *state)
{
	kvfree(state->context.frames);
	kfree(state->context.error);
	memset(state, 0, sizeof(*state));
}

int spile_handlers_create(void)
{
	u32 ring_index = 0;
	int result, cpu;

	spile_atomic_states = alloc_percpu(struct handler_state);
	if (!spile_atomic_states)
		return -ENOMEM;
	result = state_init(&sleepable_state, ring_index++, NUMA_NO_NODE);
	for_each_possible_cpu(cpu)
		if (!result)
			result = state_init(per_cpu_ptr(spile_atomic_states, cpu), ring_index++,
					    cpu_to_node(cpu));
	if (result)
		spile_handlers_destroy();
	return result;
}

void spile_handlers_destroy(void)
{
	int cpu;

	if (!spile_atomic_states)
		return;
	for_each_possible_cpu(cpu)
		state_deinit(per_cpu_ptr(spile_atomic_states, cpu));
	state_deinit(&sleepable_state);
	free_percpu(spile_atomic_states);
	spile_atomic_states = NULL;
}

static void add_state_totals(const struct handler_state *state, struct spile_totals *totals)
{
	totals->lost_records += state->ring.lost_records;
	totals->cut_records += state->ring.cut_records;
	totals->skipped[SPILE_SKIPPED_NESTED] += state->nested_hits;
}

void spile_handlers_add_totals(struct spile_totals *totals)
{
	int cpu;

	add_state_totals(&sleepable_state, totals);
	for_each_possible_cpu(cpu)
		add_state_totals(per_cpu_ptr(spile_atomic_states, cpu), totals);
}

/* The record goes before the locks, so that output is in the order in which globals changed. */
void spile_handler_finish(struct spile_context *c)
{
	if (c->pending & SPILE_PENDING_RECORD)
		spile_ring_close_record(c, !(c->pending & SPILE_PENDING_SKIPPED));
	if (c->pending & SPILE_PENDING_LOCKS)
		spile_release_locks(c);
	if (unlikely(c->pending & SPILE_PENDING_SKIPPED))
		spile_session_count_skip(c, SPILE_SKIPPED_LOCKED);
	if (unlikely(c->pending & SPILE_PENDING_ERROR))
		spile_session_count_error(c);
	c->pending = 0;
}

void spile_run_sleepable(const struct spile_probe *probe)
{
	handler_call(&sleepable_state.context, probe, NULL);
	cond_resched();
}

void spile_prepare_nesting(struct spile_context *c)
{
	const u64 pointer = spile_stack_pointer();
	const u64 task_stack = (u64)task_stack_page(current);

	c->nesting_left = spile_script.most_nesting;
	if (pointer - task_stack < THREAD_SIZE)
		c->stack_floor = task_stack + STACK_MARGIN;
	else
		c->stack_floor = pointer - INTERRUPT_STACK_ALLOWANCE;
}
