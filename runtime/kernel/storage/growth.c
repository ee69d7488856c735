// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Gives arrays more memory while the handlers run. This is the producer of
 * containers/pool.h, and containers/array.h says how an array uses what it is given.
 *
 * A pool grows until it has all the items that its array could need. An array with a fixed size has
 * all its entries from the start, so only its texts and its sketches grow.
 *
 * A handler cannot allocate, so each pool that grows keeps a reserve of items, and has two
 * marks. A hit that finds the pool past its low mark queues an irq_work, whose interrupt comes as
 * soon as the hit ends. Three growers can then top the pool up:
 *
 * - A worker does the bulk, and keeps the reserve in proportion to the array.
 * - A real-time task or a flood of interrupts can keep the worker from running. So when the pool is
 *   past its dry mark, the interrupt itself adds what can be had without waiting.
 * - That is nothing under PREEMPT_RT, or if memory must first be reclaimed. So the interrupt also
 *   wakes a thread of the highest priority. That thread adds one block at a time, which keeps it
 *   from delaying real-time tasks for long.
 *
 * A sleepable handler needs none of them, and does the worker's job itself. Invariants:
 *
 * - Growers allocate with no lock held, so that none can wait for another that is starved. They
 *   take `lock` only to hand memory over, which makes them one producer.
 * - Growers take none of the handlers' locks, and no atomic handler takes `lock`.
 * - One budget covers all the pools that can grow without end. Memory is paid for before it is
 *   allocated, and is kept until the run ends.
 * - A hit that finds a pool empty does not wait. It raises an error that says why the array could
 *   not grow.
 */
#include "runtime/kernel/storage/growth.h"

#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/memory.h"

#include <linux/kthread.h>
#include <linux/log2.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

enum {
	LARGEST_BLOCK = SZ_4M,
	LARGEST_BLOCK_IN_INTERRUPT = SZ_16K,
	LARGEST_USUAL_BUDGET = SZ_1G,
};

enum grower {
	GROWER_WORKER, /* or a sleepable handler */
	GROWER_THREAD,
	GROWER_INTERRUPT,
};

/* Protects the budget, and the producer's side of every pool and table. */
static DEFINE_RAW_SPINLOCK(lock);
static u64 budget, spent; /* in bytes */

static struct irq_work __percpu *requests;
static struct task_struct *urgent_thread;
static bool is_urgent; /* a pool is past its dry mark, and the thread has yet to see to it */

static u64 smallest_reserve(const struct pool *pool)
{
	return 2 * pool->most_per_hit;
}

static bool can_grow(const struct pool *pool)
{
	return READ_ONCE(pool->capacity) < pool->most_needed;
}

/* The mark that leaves `spare` items. A pool that has all that it can need never reaches it. */
static u64 mark_for(const struct pool *pool, u64 spare)
{
	return can_grow(pool) ? pool->capacity - min(pool->capacity, spare) : U64_MAX;
}

static u64 items_in(const struct pool *pool, size_t block_size)
{
	return max_t(u64, (block_size - pool_block_size(pool, 0)) / pool->item_size, 1);
}

/* Pays for up to `count` things of `size` bytes. Returns how many the budget allowed. */
static u64 spend_on(u64 count, u64 size)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	count = min(count, (budget - spent) / size);
	spent += count * size;
	raw_spin_unlock_irqrestore(&lock, flags);
	return count;
}

static void refund(u64 size)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	spent -= size;
	raw_spin_unlock_irqrestore(&lock, flags);
}

static bool add_block(struct pool *pool, u64 count, enum grower grower)
{
	const size_t size = pool_block_size(pool, count);
	unsigned long flags;
	void *memory;

	if (grower == GROWER_INTERRUPT)
		memory = spile_claim_memory(size) ? kmalloc(size, GFP_NOWAIT | __GFP_NOWARN) : NULL;
	else
		memory = fatal_signal_pending(current) ? NULL : spile_allocate_gently(size);
	if (!memory)
		return false;
	raw_spin_lock_irqsave(&lock, flags);
	spile_pool_add(pool, memory, count);
	WRITE_ONCE(pool->dry_mark, mark_for(pool, pool->most_per_hit));
	raw_spin_unlock_irqrestore(&lock, flags);
	return true;
}

int spile_growth_fill(struct pool *pool, u64 count)
{
	while (pool->capacity < count)
		if (!add_block(pool, min(count - pool->capacity, items_in(pool, LARGEST_BLOCK)),
			       GROWER_WORKER))
			return -ENOMEM;
	WRITE_ONCE(pool->low_mark, mark_for(pool, smallest_reserve(pool)));
	return 0;
}

static enum growth_obstacle add_up_to(struct pool *pool, u64 goal, enum grower grower)
{
	const u64 per_block = items_in(
		pool, grower == GROWER_INTERRUPT ? LARGEST_BLOCK_IN_INTERRUPT : LARGEST_BLOCK);
	const u64 price = pool->most_needed == U64_MAX ? pool->item_size : 0;

	goal = min(goal, pool->most_needed);
	for (s64 lacking; (lacking = goal - READ_ONCE(pool->capacity)) > 0;) {
		const u64 wanted = min_t(u64, lacking, per_block);
		const u64 count = price ? spend_on(wanted, price) : wanted;

		if (!count)
			return OBSTACLE_BUDGET;
		if (!add_block(pool, count, grower)) {
			refund(count * price);
			return OBSTACLE_MEMORY;
		}
	}
	return OBSTACLE_NONE;
}

/* Moves the marks. After an obstacle, the next try comes only when the pool is all but empty. */
static void plan_next_try(struct pool *pool, u64 reserve, enum growth_obstacle obstacle)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	WRITE_ONCE(pool->low_mark, mark_for(pool, obstacle ? 1 : reserve));
	if (obstacle)
		WRITE_ONCE(pool->dry_mark, mark_for(pool, 1));
	raw_spin_unlock_irqrestore(&lock, flags);
}

/* How many free items the grower aims to leave in the pool. */
static u64 spare_wanted(const struct pool *pool, u64 reserve, enum grower grower)
{
	if (grower == GROWER_INTERRUPT)
		return smallest_reserve(pool);
	if (grower == GROWER_THREAD)
		return smallest_reserve(pool) + min(reserve, items_in(pool, LARGEST_BLOCK));
	return 3 * reserve;
}

static void grow_pool(struct array_store *store, struct pool *pool, enum grower grower)
{
	const u64 taken = pool_taken(pool), reserve = max(smallest_reserve(pool), taken / 4);
	enum growth_obstacle obstacle;

	if (grower == GROWER_INTERRUPT ? !pool_is_dry(pool) : !pool_is_low(pool))
		return;
	obstacle = add_up_to(pool, taken + spare_wanted(pool, reserve, grower), grower);
	if (obstacle && (grower != GROWER_INTERRUPT || obstacle == OBSTACLE_BUDGET))
		WRITE_ONCE(store->obstacle, obstacle);
	if (grower == GROWER_WORKER)
		plan_next_try(pool, reserve, obstacle);
}

/* Returns false if another grower has added these buckets meanwhile. */
static bool publish_buckets(struct spile_array *array, u32 bit, struct spile_entry **buckets)
{
	unsigned long flags;
	bool is_first;

	raw_spin_lock_irqsave(&lock, flags);
	is_first = array->store->table_bits == bit;
	if (is_first)
		spile_array_add_buckets(array, buckets);
	raw_spin_unlock_irqrestore(&lock, flags);
	return is_first;
}

/* A failure here is no error: without more buckets, the chains only grow longer. */
static void grow_table(struct spile_array *array)
{
	const struct array_store *store = array->store;

	for (u32 bit; (bit = READ_ONCE(store->table_bits)) < MOST_TABLE_BITS &&
		      BIT(bit) < READ_ONCE(store->entries.capacity);) {
		const size_t size = sizeof(struct spile_entry *) << bit;
		struct spile_entry **buckets;

		if (!spend_on(1, size))
			return;
		buckets = spile_allocate_gently(size);
		if (!buckets || !publish_buckets(array, bit, buckets)) {
			kvfree(buckets);
			refund(size);
			return;
		}
	}
}

static void grow(struct spile_array *array, enum grower grower)
{
	grow_pool(array->store, &array->store->entries, grower);
	grow_pool(array->store, &array->store->tallies.pool, grower);
	grow_pool(array->store, &array->store->tallies.nodes, grower);
	grow_pool(array->store, &array->store->texts.slabs, grower);
	if (grower != GROWER_INTERRUPT && !array->stripes)
		grow_table(array);
}

static void grow_all(enum grower grower)
{
	for (u32 i = 0; i < spile_script.array_count; i++)
		grow(spile_script.arrays[i], grower);
}

static void run_worker(struct work_struct *work)
{
	grow_all(GROWER_WORKER);
}

static DECLARE_WORK(growth_work, run_worker);

static int run_thread(void *unused)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (xchg(&is_urgent, false)) {
			__set_current_state(TASK_RUNNING);
			grow_all(GROWER_THREAD);
		} else {
			schedule();
		}
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* The worker is on the handler's own CPU and has a high priority, so that it holds back the task
 * that is adding. */
static void on_request(struct irq_work *work)
{
	queue_work(system_highpri_wq, &growth_work);
	if (!READ_ONCE(is_urgent))
		return;
	if (!COMPAT_SPINLOCKS_SLEEP)
		grow_all(GROWER_INTERRUPT);
	wake_up_process(urgent_thread);
}

/* A handler may have interrupted the scheduler or an allocator, so it can call on neither. */
void spile_growth_request(struct spile_context *c, struct spile_array *array)
{
	const bool is_dry = store_is_dry(array->store);

	if (c->probe->context == SPILE_IN_SLEEPABLE) {
		grow(array, GROWER_WORKER);
		return;
	}
	if (is_dry)
		WRITE_ONCE(is_urgent, true);
	if (is_dry || !work_pending(&growth_work))
		irq_work_queue(this_cpu_ptr(requests));
}

void spile_growth_fail(struct spile_context *c, const struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const enum growth_obstacle obstacle = READ_ONCE(array->store->obstacle);
	const u64 count = pool_taken(&array->store->entries);
	const bool is_full = shape->capacity && count == shape->capacity;

	if (is_full && shape->capacity_is_declared) {
		spile_fail(c, "Array overflow, check size limit (%u)", shape->capacity);
		spile_advise(c, "declare '%s' larger, or with no size so that it grows",
			     shape->name);
	} else if (is_full) {
		spile_fail(c, "Array overflow, check MAXMAPENTRIES");
		spile_advise(
			c,
			"'%s' has %u keys: raise -DMAXMAPENTRIES=N, or leave it out so that arrays grow",
			shape->name, shape->capacity);
	} else if (obstacle == OBSTACLE_BUDGET) {
		spile_fail(
			c,
			"Array overflow: '%s' has %llu keys, and the arrays have grown by all of their %llu KB",
			shape->name, count, budget / SZ_1K);
		spile_advise(c, "raise that with -DSTP_MAXMEMORY=KILOBYTES");
	} else if (obstacle == OBSTACLE_MEMORY) {
		spile_fail(c,
			   "Array overflow: '%s' has %llu keys, and the machine is short of memory",
			   shape->name, count);
	} else {
		spile_fail(c, "Array overflow: '%s' filled faster than it could grow, at %llu keys",
			   shape->name, count);
		if (!shape->capacity)
			spile_advise(c, "declare its size, as in 'global %s[1000000]'",
				     shape->name);
	}
}

static bool any_array_grows(void)
{
	for (u32 i = 0; i < spile_script.array_count; i++)
		if (can_grow(&spile_script.arrays[i]->store->entries) ||
		    can_grow(&spile_script.arrays[i]->store->tallies.nodes) ||
		    can_grow(&spile_script.arrays[i]->store->texts.slabs))
			return true;
	return false;
}

/* Each CPU has a request of its own, so that it never counts on one that a stalled CPU has made. */
int spile_growth_start(void)
{
	COMPAT_DEFINE_PROMPT_IRQ_WORK(request, on_request);
	struct task_struct *thread;
	int cpu;

	budget = spile_script.growth_budget ?:
			 min_t(u64, totalram_pages() / 4 * PAGE_SIZE, LARGEST_USUAL_BUDGET);
	if (!any_array_grows())
		return 0;
	requests = alloc_percpu(struct irq_work);
	if (!requests)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		*per_cpu_ptr(requests, cpu) = request;
	thread = kthread_run(run_thread, NULL, "spile");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	compat_give_highest_priority(thread);
	urgent_thread = thread;
	return 0;
}

void spile_growth_stop(void)
{
	int cpu;

	if (!requests)
		return;
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(requests, cpu));
	cancel_work_sync(&growth_work);
	if (urgent_thread)
		kthread_stop(urgent_thread);
	free_percpu(requests);
}
