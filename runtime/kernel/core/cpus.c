// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes a run's memory follow the CPUs that are online. A virtual machine often has two of those,
 * and hundreds that are only possible.
 *
 * Every possible CPU has a struct handler_state, which is small. Its ring, its buffers and the
 * facilities' parts are allocated when it is added to the run: at the start if it is online, and
 * otherwise in a hotplug callback, which runs on another CPU before the new one executes anything.
 * So a new CPU loses no hit. It keeps its state if it goes offline again, with its counts and its
 * unread records.
 *
 * Invariants:
 *
 * - CPUs are numbered from 0 in the order in which they are added, and `c->cpu` is that number.
 * - A CPU is counted in spile_cpu_count() once its state is whole, and before its first hit.
 * - A CPU that has no state is `busy` for good, so its hits are counted and dropped by the test
 *   that every hit makes anyway. That happens if there was no memory for it: a tracer must not
 *   keep a CPU from coming online. It gets another chance the next time that it comes.
 * - The hotplug lock orders the adding of CPUs.
 */
#include "runtime/kernel/core/cpus.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/long_hit.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/workqueue.h>

/*
 * The kernel has few dynamic hotplug states. It hands them out from the lowest, and warns if it is
 * asked for one when none is left. Asking for a state by its number only fails, so runs take theirs
 * in that way, from the highest, and leave the lower ones to drivers.
 */
enum {
	HIGHEST_HOTPLUG_STATE = CPUHP_BP_PREPARE_DYN_END,
	LOWEST_HOTPLUG_STATE = CPUHP_BP_PREPARE_DYN + 10,
};

/* A block that spile_allocate_for_cpu() gave out. */
struct cpu_block {
	struct cpu_block *next;
	void *memory;
};

/* A module's read-mostly section follows its other data directly. This alignment passes to the
 * section, and so keeps the two apart. */
struct spile_cpus spile_cpus __read_mostly __aligned(SMP_CACHE_BYTES);

static enum cpuhp_state hotplug_state = CPUHP_INVALID;
static bool is_following;
static struct spile_cpu_losses early_losses; /* on CPUs that were added at a later attempt */

void *spile_allocate_for_cpu(struct spile_context *c, size_t size)
{
	struct handler_state *state = handler_state_of(c);
	struct cpu_block *block = kmalloc(sizeof(*block), GFP_KERNEL | __GFP_NOWARN);

	if (!block)
		return NULL;
	block->next = state->blocks;
	block->memory = spile_allocate_zeroed_near(state->cpu_id, ALIGN(size, SMP_CACHE_BYTES));
	state->blocks = block;
	return block->memory;
}

static void free_blocks(struct handler_state *state)
{
	while (state->blocks) {
		struct cpu_block *block = state->blocks;

		state->blocks = block->next;
		kvfree(block->memory);
		kfree(block);
	}
}

/* The ring comes last, since spile-run may map it at once, and it cannot then be taken back. */
static int allocate_state(struct handler_state *state)
{
	struct spile_context *c = &state->context;
	int result = spile_handler_state_init(state) ?: spile_long_hits_add_cpu(c);

	FOR_EACH_FACILITY(facility)
		if (!result && facility->add_cpu)
			result = facility->add_cpu(c);
	if (!result && spile_script.storage && spile_script.storage->add_cpu)
		result = spile_script.storage->add_cpu(c);
	return result ?: spile_transport_add_ring(&state->ring);
}

static void count_losses(const struct handler_state *state, struct spile_cpu_losses *losses)
{
	if (!state->is_added && state->nested_hits) {
		losses->cpus++;
		losses->hits += state->nested_hits;
	}
}

static int add_to_run(u32 cpu)
{
	struct handler_state *state = per_cpu_ptr(spile_atomic_states, cpu);
	const u32 number = spile_cpus.count;
	int result;

	if (state->is_added)
		return 0;
	state->cpu_id = cpu;
	state->context.cpu = number;
	result = allocate_state(state);
	if (result) {
		free_blocks(state);
		return result;
	}
	spile_cpus.contexts[number] = &state->context;
	__atomic_store_n(&spile_cpus.count, number + 1, __ATOMIC_SEQ_CST);
	count_losses(state, &early_losses);
	state->nested_hits = 0;
	state->is_added = true;
	state->busy = false;
	return 0;
}

static int prepare_cpu(unsigned int cpu)
{
	if (is_following)
		add_to_run(cpu);
	return 0;
}

/* A run that has no hotplug state, as when other runs have them all, must be ready for any CPU. */
static const struct cpumask *first_cpus(void)
{
	return hotplug_state == CPUHP_INVALID ? cpu_possible_mask : cpu_online_mask;
}

u32 spile_cpus_plan(void)
{
	int state = HIGHEST_HOTPLUG_STATE;

	if (num_online_cpus() == num_possible_cpus())
		return num_possible_cpus();
	while (state >= LOWEST_HOTPLUG_STATE &&
	       cpuhp_setup_state_nocalls(state, "spile:prepare", prepare_cpu, NULL))
		state--;
	if (state >= LOWEST_HOTPLUG_STATE)
		hotplug_state = state;
	return cpumask_weight(first_cpus());
}

int spile_cpus_follow(void)
{
	int result = 0, cpu;

	spile_cpus.contexts = spile_allocate_zeroed(nr_cpu_ids, sizeof(*spile_cpus.contexts));
	if (!spile_cpus.contexts)
		return -ENOMEM;
	cpus_read_lock();
	for_each_cpu(cpu, first_cpus())
		result = result ?: add_to_run(cpu);
	is_following = !result;
	cpus_read_unlock();
	return result;
}

void spile_cpus_unfollow(void)
{
	if (hotplug_state != CPUHP_INVALID)
		cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = CPUHP_INVALID;
}

void spile_cpus_destroy(void)
{
	while (spile_cpus.count) {
		struct spile_context *c = spile_cpus.contexts[--spile_cpus.count];

		spile_long_hits_remove_cpu(c);
		free_blocks(handler_state_of(c));
	}
	kvfree(spile_cpus.contexts);
	spile_cpus.contexts = NULL;
}

void spile_cpus_call_with_state(long (*function)(void *unused))
{
	bool some_lack_state = false;
	int cpu, ready = -1;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		if (per_cpu_ptr(spile_atomic_states, cpu)->is_added)
			ready = cpu;
		else
			some_lack_state = true;
	}
	if (some_lack_state && ready >= 0)
		work_on_cpu(ready, function, NULL);
	else
		function(NULL);
	cpus_read_unlock();
}

void spile_cpus_read_losses(struct spile_cpu_losses *losses)
{
	int cpu;

	*losses = early_losses;
	for_each_possible_cpu(cpu)
		count_losses(per_cpu_ptr(spile_atomic_states, cpu), losses);
}
