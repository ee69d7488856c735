// SPDX-License-Identifier: GPL-2.0-or-later
#include "testsuite/unit/containers/platform.h"

#include "runtime/kernel/transport/ring.h"

#include <glib.h>

enum {
	SPINS_BETWEEN_NAPS = 128,
	RUBBISH = 0xa5,
};

struct spile_global_lock locks[LOCKS];
struct spile_array listed_arrays[LISTED_ARRAYS];
static int64_t summed_number;
const struct spile_sum number_sum = { &summed_number, &locks[0], 0, 0 };
const struct spile_sum array_sum = { NULL, &locks[0], 0, sizeof(int64_t) };

const struct spile_script spile_script = {
	.string_room = STRING_ROOM,
	.lock_spins = LOCK_SPINS,
	.lock_count = LOCKS,
	.sums = (const struct spile_sum *const[]){ &number_sum, &array_sum },
	.sum_count = 2,
	.arrays = (struct spile_array *const[]){ &listed_arrays[0], &listed_arrays[1] },
	.array_count = LISTED_ARRAYS,
};
uint32_t nr_cpu_ids = CPUS + 1;

struct platform platform;
__thread uint64_t spins;
uint32_t calm_wakes, urgent_wakes, yields_to_reader;

static struct {
	struct spile_context context;
	struct spile_lock *shares[2 * (SPILE_MOST_STRIPES + LOCKS)];
	struct {
		int64_t number;
		struct spile_delta_cache array;
	} deltas;
	struct spile_histogram_table scratch;
	SPILE_STRING_STORAGE(ERROR_MESSAGE_ROOM) error;
} cpus[CPUS];

static struct spile_context *contexts[CPUS];
struct spile_cpus spile_cpus = { contexts, CPUS };

static __attribute__((constructor)) void init_cpus(void)
{
	static const struct spile_probe atomic_probe = { .context = SPILE_IN_ANYTHING };

	spile_listed_cpus = LISTED_CPUS;
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		contexts[cpu] = &cpus[cpu].context;
		cpus[cpu].context = (struct spile_context){
			.string_room = STRING_ROOM,
			.probe = &atomic_probe,
			.cpu = cpu,
			.tally_slot = tally_slot_for(cpu),
			.deltas = (char *)&cpus[cpu].deltas,
			.scratch = &cpus[cpu].scratch,
			.error = &cpus[cpu].error.string,
		};
		spile_shares_init(contexts[cpu], cpus[cpu].shares);
	}
}

struct spile_context *context_of(uint32_t cpu)
{
	return &cpus[cpu].context;
}

/* Unlike a handler, a thread can lose its core while it holds a lock. So waiters make way. */
void cpu_relax(void)
{
	if (++spins % SPINS_BETWEEN_NAPS == 0)
		nap();
	if (platform.on_spin)
		platform.on_spin();
}

uint32_t end_hit(struct spile_context *c)
{
	const uint32_t pending = c->pending;

	if (pending & SPILE_PENDING_RECORD)
		spile_ring_close_record(c, !(pending & SPILE_PENDING_SKIPPED));
	if (pending & SPILE_PENDING_LOCKS)
		spile_release_locks(c);
	c->pending = 0;
	return pending;
}

void lock_until_taken(struct spile_context *c, const struct spile_lock_set *set)
{
	while (!spile_lock(c, set))
		end_hit(c);
}

void open_locks(const struct spile_lock_set *set)
{
	for (uint32_t i = 0; i < SPILE_STREAK_TO_OPEN + CPUS; i++) {
		lock_until_taken(context_of(0), set);
		end_hit(context_of(0));
	}
}

/* Errors and work ---------------------------------------------------------------------------- */

void spile_fail(struct spile_context *c, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	c->error->length = g_vsnprintf(c->error->text, ERROR_MESSAGE_ROOM + 1, format, arguments);
	va_end(arguments);
	c->pending |= SPILE_PENDING_ERROR;
}

/* The advice is left out, as it is for a script that catches the error. */
void spile_advise(struct spile_context *c G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

bool spile_admit_work(struct spile_context *c, uint64_t work G_GNUC_UNUSED)
{
	if (platform.refuses_work)
		spile_fail(c, "too much work");
	return !platform.refuses_work;
}

bool spile_renew_work(struct spile_context *c)
{
	c->work_left = SPILE_WORK_SLICE;
	return spile_admit_work(c, SPILE_WORK_SLICE);
}

bool spile_long_hit_holds_locks(void)
{
	return platform.long_hit_holds_locks;
}

bool spile_can_pause(struct spile_context *c G_GNUC_UNUSED)
{
	return platform.can_pause;
}

bool spile_pause_to_wait(struct spile_context *c G_GNUC_UNUSED)
{
	check("only a hit that can pause is asked to", platform.can_pause, true);
	return platform.on_pause();
}

/* The rings' reader -------------------------------------------------------------------------- */

void spile_transport_wake_reader(bool urgent)
{
	count_one(urgent ? &urgent_wakes : &calm_wakes);
}

bool spile_transport_yield_to_reader(void)
{
	count_one(&yields_to_reader);
	nap();
	return true;
}

/* Arrays ------------------------------------------------------------------------------------- */

void spile_growth_request(struct spile_context *c G_GNUC_UNUSED, struct spile_array *array)
{
	if (platform.on_growth_request)
		platform.on_growth_request(array);
}

void spile_growth_fail(struct spile_context *c, const struct spile_array *array)
{
	spile_fail(c, "%s is full", array->shape->name);
}

uint64_t spile_insertion_stamp(struct spile_context *c G_GNUC_UNUSED)
{
	static uint64_t clock;

	return __atomic_add_fetch(&clock, 1, __ATOMIC_RELAXED);
}

/* The writes also show ThreadSanitizer whether the memory is handed over in good order. */
static void *allocate_rubbish(size_t size)
{
	return memset(g_malloc(size), RUBBISH, size);
}

static void release(const void *memory)
{
	g_free((void *)memory);
}

struct spile_array *create_array(const struct spile_array_shape *shape, uint32_t bits)
{
	const size_t stripes_size = SPILE_STRIPES * sizeof(struct spile_stripe);
	struct spile_array *array = g_new0(struct spile_array, 1);

	array->shape = shape;
	spile_array_init(array, g_malloc0(array_store_size(shape)), random_below(UINT32_MAX));
	if (shape->stripe_columns)
		array->stripes =
			memset(aligned_alloc(SMP_CACHE_BYTES, stripes_size), 0, stripes_size);
	else
		spile_array_init_table(array, allocate_rubbish(sizeof(void *) << bits), bits);
	return array;
}

void add_items(struct pool *pool, uint64_t count)
{
	spile_pool_add(pool, allocate_rubbish(pool_block_size(pool, count)), count);
}

void add_buckets(struct spile_array *array)
{
	const struct array_store *store = array->store;

	while (1ULL << store->table_bits < store->entries.capacity)
		spile_array_add_buckets(array,
					allocate_rubbish(sizeof(void *) << store->table_bits));
}

void destroy_array(struct spile_array *array)
{
	spile_array_deinit(array, release);
	g_free(array->store);
	g_free(array);
}

uint32_t longest_chain(const struct spile_array *array)
{
	uint32_t longest = 0;

	for (uint32_t bucket = 0; bucket < (uint32_t)array->extent; bucket++) {
		const struct spile_entry *entry = *spile_bucket_numbered(array, bucket);

		for (uint32_t length = 1; entry; entry = entry->chain, length++)
			longest = MAX(longest, length);
	}
	return longest;
}
