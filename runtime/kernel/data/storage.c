/*
 * An array of fixed size has all its memory from the start. One that grows keeps a reserve, which a
 * worker tops up within a budget that all such arrays share. The worker only hands memory over, so
 * it takes none of the handlers' locks.
 */
#include "runtime/kernel/data/storage.h"

#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"

#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

enum {
	FIRST_ENTRIES = 2048,
	/* A growing array starts with tallies for each of its entries on so many CPUs. */
	FIRST_TALLY_CPUS = 8,
	SMALLEST_RESERVE = 1536,
	LARGEST_BLOCK = SZ_4M,
	LARGEST_USUAL_BUDGET = SZ_1G,
	MOST_TABLE_BITS = 28,
};

static DEFINE_MUTEX(growth_mutex);
static u64 budget, spent;

static u64 reserve_for(u64 taken)
{
	return max_t(u64, SMALLEST_RESERVE, taken / 4);
}

static int add_items(struct pool *pool, u64 count)
{
	const u64 per_block = max_t(u64, LARGEST_BLOCK / pool->item_size, 1);
	const u64 goal = pool->capacity + count;

	while (pool->capacity < goal)
		if (fatal_signal_pending(current) ||
		    spile_pool_add(pool, min(goal - pool->capacity, per_block)))
			return -ENOMEM;
	return 0;
}

static void grow_pool(struct array_store *store, struct pool *pool)
{
	const u64 taken = READ_ONCE(pool->front.taken), reserve = reserve_for(taken),
		  before = pool->capacity;
	const s64 wanted = taken + 3 * reserve - before,
		  affordable = (budget - spent) / pool->item_size;

	if (!pool_is_low(pool) || wanted <= 0)
		return;
	if (add_items(pool, min(wanted, affordable)))
		WRITE_ONCE(store->obstacle, OBSTACLE_MEMORY);
	else if (affordable < wanted)
		WRITE_ONCE(store->obstacle, OBSTACLE_BUDGET);
	spent += (pool->capacity - before) * pool->item_size;
	/* Where little or nothing could be had, the next try is when that is used up. */
	WRITE_ONCE(pool->low_mark,
		   pool->capacity - taken > reserve ? pool->capacity - reserve : pool->capacity);
}

/* Without more buckets the chains grow longer, and that is all. */
static void grow_table(struct spile_array *array)
{
	struct array_store *store = array->store;

	while (store->table_bits < MOST_TABLE_BITS &&
	       BIT(store->table_bits) < store->entries.capacity) {
		const size_t count = BIT(store->table_bits),
			     size = count * sizeof(struct spile_entry *);
		struct spile_entry **buckets =
			size <= budget - spent ? spile_allocate_gently(size) : NULL;

		if (!buckets)
			return;
		spent += size;
		smp_store_release(&array->buckets[store->table_bits++], buckets - count);
	}
}

static void grow(struct spile_array *array)
{
	struct array_store *store = array->store;

	mutex_lock(&growth_mutex);
	grow_pool(store, &store->entries);
	if (array->shape->aggregate)
		grow_pool(store, &store->tallies);
	grow_table(array);
	mutex_unlock(&growth_mutex);
}

static void grow_all(struct work_struct *work)
{
	for (u32 i = 0; i < spile_script.array_count; i++)
		if (!spile_script.arrays[i]->shape->capacity)
			grow(spile_script.arrays[i]);
}

static DECLARE_WORK(growth_work, grow_all);

/* On the handler's own CPU and at high priority, so that it holds back the task that is adding. */
static void start_worker(struct irq_work *work)
{
	queue_work(system_highpri_wq, &growth_work);
}

/* A handler may have interrupted the scheduler, so it cannot wake the worker itself. */
static COMPAT_DEFINE_PROMPT_IRQ_WORK(start_work, start_worker);

void spile_storage_top_up(struct spile_context *c, struct spile_array *array)
{
	if (c->probe->context == SPILE_IN_SLEEPABLE)
		grow(array);
	else if (!work_pending(&growth_work))
		irq_work_queue(&start_work);
}

void spile_storage_fail(struct spile_context *c, const struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const enum growth_obstacle obstacle = READ_ONCE(array->store->obstacle);
	const u64 count = READ_ONCE(array->store->entries.front.taken);

	if (shape->capacity_is_declared) {
		spile_fail(c, "Array overflow, check size limit (%u)", shape->capacity);
		spile_advise(c, "declare '%s' larger, or with no size so that it grows",
			     shape->name);
	} else if (shape->capacity) {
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
		spile_advise(c, "declare its size, as in 'global %s[1000000]'", shape->name);
	}
}

static int create_pool(struct pool *pool, size_t item_size, u64 count, bool grows)
{
	pool->item_size = item_size;
	pool->low_mark = grows ? count - SMALLEST_RESERVE : U64_MAX;
	return spile_can_spare(count * item_size) ? add_items(pool, count) : -ENOMEM;
}

static int create_table(struct spile_array *array, u32 capacity)
{
	struct array_store *store = array->store;
	const u32 bits = clamp_t(u32, order_base_2(capacity), 1, MOST_TABLE_BITS - 1);
	const size_t size = sizeof(struct spile_entry *) << bits;
	struct spile_entry **buckets = spile_allocate_gently(size);

	if (!buckets)
		return -ENOMEM;
	memset(buckets, 0, size);
	for (u32 bit = 0; bit < bits; bit++)
		array->buckets[bit] = buckets;
	store->first_bits = bits;
	store->table_bits = bits;
	array->extent = (BIT(bits) - 1) << 32 | BIT(bits);
	array->seed = get_random_u64();
	array->order = (struct spile_link){ &array->order, &array->order };
	return 0;
}

static int create_array(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const bool grows = !shape->capacity;
	const u64 capacity = shape->capacity ?: FIRST_ENTRIES;
	const u32 cpus = grows ? min_t(u32, nr_cpu_ids, FIRST_TALLY_CPUS) : nr_cpu_ids;
	const size_t list_size = shape->aggregate ? nr_cpu_ids * sizeof(struct spile_tally *) : 0;
	struct array_store *store = kzalloc(sizeof(*store), GFP_KERNEL);

	array->store = store;
	array->entries = store ? &store->entries.front : NULL;
	if (!store)
		return -ENOMEM;
	store->tallies.low_mark = U64_MAX;
	if (shape->aggregate &&
	    create_pool(&store->tallies, tally_size(shape->aggregate), capacity * cpus, grows))
		return -ENOMEM;
	return create_pool(&store->entries, sizeof(struct spile_entry) + shape->size + list_size, capacity, grows) ?:
		       create_table(array, capacity);
}

static void destroy_array(struct spile_array *array)
{
	struct array_store *store = array->store;

	if (!store)
		return;
	kvfree(array->buckets[0]);
	for (u32 bit = store->first_bits; bit < store->table_bits; bit++)
		kvfree(array->buckets[bit] + BIT(bit));
	spile_pool_destroy(&store->entries);
	spile_pool_destroy(&store->tallies);
	kfree(store);
}

static int create(void)
{
	int result = 0;

	budget = spile_script.growth_budget ?:
			 min_t(u64, totalram_pages() / 4 * PAGE_SIZE, LARGEST_USUAL_BUDGET);
	for (u32 i = 0; !result && i < spile_script.array_count; i++)
		result = create_array(spile_script.arrays[i]);
	for (u32 i = 0; !result && i < spile_script.aggregate_count; i++)
		result = spile_aggregate_create(spile_script.aggregates[i]);
	return result;
}

static void destroy(void)
{
	irq_work_sync(&start_work);
	cancel_work_sync(&growth_work);
	for (u32 i = 0; i < spile_script.array_count; i++)
		destroy_array(spile_script.arrays[i]);
	for (u32 i = 0; i < spile_script.aggregate_count; i++)
		kvfree(spile_script.aggregates[i]->tallies);
}

static u64 count_entries(void)
{
	u64 count = 0;

	for (u32 i = 0; i < spile_script.array_count; i++)
		count += spile_script.arrays[i]->store->entries.front.taken;
	return count;
}

const struct spile_facility spile_storage = { create, destroy, .count_entries = count_entries };
