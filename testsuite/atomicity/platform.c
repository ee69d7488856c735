// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a script's C and the containers need from the rest of the runtime. Each part names the file
 * of runtime/kernel/ that it stands in for.
 */
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/library/string.h"
#include "runtime/kernel/transport/ring.h"
#include "testsuite/atomicity/machine.h"

#include <glib.h>
#include <sys/mman.h>

enum {
	SPINS_BETWEEN_NAPS = 32,
	RUBBISH = 0xa5,
	ROOM_TO_GROW = 4096, /* entries: more than a generated script has keys for one array */
	LONGEST_SLICE = 4000,
	FIRST_TABLE_BITS = 1, /* so that buckets are split all through a run */
};

static struct cpu {
	struct spile_context context;
	struct ring ring;
	/* For pauses. */
	struct spile_context paused, spare_buffers;
	struct suspended_record record;
	bool is_counted; /* in `long_hits_holding_locks` */
} cpus[CPUS + 1];

static uint32_t long_hits_holding_locks;

static struct spile_context *contexts[CPUS];

uint32_t nr_cpu_ids = CPUS;
struct spile_cpus spile_cpus = { contexts };

/* The kernel --------------------------------------------------------------------------------- */

/* Unlike a CPU, a thread can lose its core while it holds a lock. So waiters make way. */
void cpu_relax(void)
{
	if (!random_below(SPINS_BETWEEN_NAPS))
		nap();
}

static void *allocate_rubbish(size_t size)
{
	return memset(g_malloc(size), RUBBISH, size);
}

/* Only the pages that are used cost any time. */
static void *map_zeros(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	g_assert(memory != MAP_FAILED);
	return memory;
}

/* probes/ and library/ ----------------------------------------------------------------------- */

const struct spile_provider spile_begin_provider = { FIRES_AT_BEGIN };
const struct spile_provider spile_end_provider = { FIRES_AT_END };
const struct spile_provider spile_timer_provider = { FIRES_BY_TIMER };
const struct spile_provider spile_syscall_provider = { FIRES_BY_EVENT };
const struct spile_provider spile_tracepoint_provider = { FIRES_BY_EVENT };

int64_t spile_syscall_argument(struct spile_context *c, int64_t index)
{
	return spile_event_word(c, index);
}

int64_t spile_cpu(struct spile_context *c G_GNUC_UNUSED)
{
	return running_hit->cpu;
}

/* storage/ ----------------------------------------------------------------------------------- */

const struct spile_facility {
	bool unused;
} spile_storage;

static void fill_pool(struct pool *pool, uint64_t count)
{
	spile_pool_add(pool, allocate_rubbish(pool_block_size(pool, count)), count);
}

static void create_array(struct spile_array *array)
{
	const uint64_t capacity = array->shape->capacity ?: ROOM_TO_GROW;
	struct array_store *store = g_malloc0(array_store_size(array->shape));

	spile_array_init(array, store, g_random_int());
	fill_pool(&store->entries, capacity);
	for (uint32_t i = 0; i < array->shape->key_count; i++)
		if (array->shape->keys[i].is_string)
			fill_pool(&store->texts.slabs, capacity);
	if (array->shape->aggregate)
		fill_pool(&store->tallies.pool,
			  spile_tallies_needed(&store->tallies, capacity, CPUS));
	if (array->shape->stripe_columns) {
		array->stripes = map_zeros(SPILE_STRIPES * sizeof(*array->stripes));
		return;
	}
	spile_array_init_table(array, allocate_rubbish(sizeof(void *) << FIRST_TABLE_BITS),
			       FIRST_TABLE_BITS);
	while (1ULL << store->table_bits < capacity)
		spile_array_add_buckets(array,
					allocate_rubbish(sizeof(void *) << store->table_bits));
}

static void create_storage(void)
{
	for (uint32_t i = 0; i < spile_script.array_count; i++)
		create_array(spile_script.arrays[i]);
	for (uint32_t i = 0; i < spile_script.aggregate_count; i++) {
		struct spile_aggregate *aggregate = spile_script.aggregates[i];

		aggregate->tallies = g_new(struct spile_tally *, CPUS);
		for (uint32_t cpu = 0; cpu < CPUS; cpu++)
			aggregate->tallies[cpu] = g_malloc0(tally_size(aggregate->shape));
	}
}

void spile_growth_request(struct spile_context *c, struct spile_array *array)
{
}

void spile_growth_fail(struct spile_context *c, const struct spile_array *array)
{
	g_assert(running_hit->overflow_count < MOST_OVERFLOWS);
	running_hit->overflows[running_hit->overflow_count++] = array->shape->name;
	spile_fail(c, "Array overflow, check size limit (%u)", array->shape->capacity);
}

/* The counter is relaxed, so that it cannot hide a missing ordering from ThreadSanitizer. */
uint64_t spile_insertion_stamp(struct spile_context *c G_GNUC_UNUSED)
{
	static uint64_t clock;

	return __atomic_add_fetch(&clock, 1, __ATOMIC_RELAXED);
}

/* transport/transport.c ---------------------------------------------------------------------- */

void spile_transport_wake_reader(bool urgent)
{
	g_assert(!urgent);
}

bool spile_transport_yield_to_reader(void)
{
	g_error("the sleepable handlers' ring is full");
}

/* core/error.c ------------------------------------------------------------------------------- */

void spile_fail(struct spile_context *c, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	c->error->length = g_vsnprintf(c->error->text, ERROR_MESSAGE_ROOM + 1, format, arguments);
	va_end(arguments);
	c->pending |= SPILE_PENDING_ERROR;
}

void spile_advise(struct spile_context *c, const char *format, ...)
{
}

void spile_raise(struct spile_context *c, const struct spile_string *message)
{
	spile_fail(c, "%s", message->text);
}

bool spile_catch(struct spile_context *c, struct spile_string *message)
{
	if (c->pending & SPILE_PENDING_UNCATCHABLE)
		return false;
	c->pending &= ~SPILE_PENDING_ERROR;
	if (message)
		string_set(message, c->error->text, c->error->length);
	return true;
}

/* core/cpus.c and handler.c ------------------------------------------------------------------ */

static void give_buffers(struct spile_context *c)
{
	c->frames = allocate_rubbish(spile_script.frames_size + 1);
	c->scratch = allocate_rubbish(spile_script.scratch_size + 1);
	c->error = allocate_rubbish(sizeof(*c->error) + ERROR_MESSAGE_ROOM + 1);
}

void create_machine(void)
{
	/* The other CPUs play those that come online during a run. */
	spile_listed_cpus = CPUS / 2;
	for (uint32_t number = 0; number <= CPUS; number++) {
		struct cpu *cpu = &cpus[number];

		cpu->context = (struct spile_context){
			.string_room = spile_script.string_room,
			.cpu = number % CPUS, /* the sleepable handlers use CPU 0's tallies */
			.tally_slot = tally_slot_for(number % CPUS),
			.ring = &cpu->ring,
			.deltas = number < CPUS ? g_malloc0(spile_script.deltas_size) : NULL,
		};
		spile_shares_init(&cpu->context, g_malloc0(spile_shares_size()));
		give_buffers(&cpu->context);
		give_buffers(&cpu->spare_buffers);
		spile_ring_init(&cpu->ring, map_zeros(spile_ring_span(RING_SIZE)), RING_SIZE);
	}
	create_storage();
}

struct spile_context *context_of(uint32_t cpu)
{
	return &cpus[cpu].context;
}

void add_cpu(uint32_t number)
{
	contexts[number] = context_of(number);
	__atomic_store_n(&spile_cpus.count, number + 1, __ATOMIC_SEQ_CST);
}

void finish_hit(struct spile_context *c)
{
	struct cpu *cpu = &cpus[running_hit->cpu];

	if (c->pending & SPILE_PENDING_LOCKS)
		spile_release_locks(c);
	if (running_hit->can_pause && cpu->is_counted) {
		__atomic_fetch_sub(&long_hits_holding_locks, 1, __ATOMIC_RELAXED);
		cpu->is_counted = false;
	}
	c->pending = 0;
}

bool spile_renew_actions(struct spile_context *c)
{
	g_assert(c->probe->context == SPILE_IN_SLEEPABLE);
	c->actions_left = INT32_MAX;
	return true;
}

/* core/stack_room.c and error.c -------------------------------------------------------------- */

void spile_prepare_nesting(struct spile_context *c)
{
	c->nesting_left = (int64_t)spile_script.most_nesting;
}

void spile_fail_for_nesting(struct spile_context *c G_GNUC_UNUSED)
{
	g_error("calls are nested too deeply");
}

/* core/long_hit.c ---------------------------------------------------------------------------- */

bool spile_long_hit_holds_locks(void)
{
	return __atomic_load_n(&long_hits_holding_locks, __ATOMIC_RELAXED);
}

bool spile_can_pause(struct spile_context *c G_GNUC_UNUSED)
{
	return running_hit->can_pause;
}

bool spile_admit_work(struct spile_context *c G_GNUC_UNUSED, uint64_t work G_GNUC_UNUSED)
{
	return true;
}

/* Other CPUs read members that never change, so those are not written. */
static void restore_context(struct spile_context *c, const struct spile_context *saved)
{
	for (size_t i = 0; i < sizeof(*c) / sizeof(spile_word); i++)
		if (((spile_word *)c)[i] != ((const spile_word *)saved)[i])
			((spile_word *)c)[i] = ((const spile_word *)saved)[i];
}

static void pause_hit(struct spile_context *c)
{
	struct cpu *cpu = &cpus[running_hit->cpu];

	c->pending |= SPILE_PENDING_LONG;
	spile_ring_suspend_record(c, &cpu->record);
	cpu->paused = *c;
	c->frames = cpu->spare_buffers.frames;
	c->scratch = cpu->spare_buffers.scratch;
	c->error = cpu->spare_buffers.error;
	c->pending = 0;
	spile_use_spare_shares(c);
	if (random_below(2))
		run_interrupt();
	else
		nap();
	restore_context(c, &cpu->paused);
	spile_ring_resume_record(c, &cpu->record);
}

bool spile_pause_to_wait(struct spile_context *c)
{
	pause_hit(c);
	return true;
}

bool spile_renew_work(struct spile_context *c)
{
	struct cpu *cpu = &cpus[running_hit->cpu];

	c->work_left = random_below(LONGEST_SLICE);
	if (!spile_can_pause(c))
		return true;
	if (!cpu->is_counted && c->pending & SPILE_PENDING_LOCKS) {
		cpu->is_counted = true;
		__atomic_fetch_add(&long_hits_holding_locks, 1, __ATOMIC_RELAXED);
		spile_open_locks(c);
	}
	pause_hit(c);
	return true;
}
