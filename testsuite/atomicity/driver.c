// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * machine SEED HITS PAUSES: runs the script that is linked in, with that many random hits on each
 * CPU. Half of them can pause if PAUSES is 1. It then prints a line for each hit, and a line of
 * base64 for each record, in the order in which spile-run would read them.
 *
 * A hit takes a ticket as it ends, while it still holds all of its locks. Under two-phase locking
 * the tickets are a serial order, in which model.py replays the hits.
 *
 * Every atomic here is relaxed. The driver thus orders nothing between two CPUs' hits, and cannot
 * hide from ThreadSanitizer an ordering that the locks lack.
 */
#include "runtime/kernel/transport/ring.h"
#include "runtime/user/session/rings.h"
#include "testsuite/atomicity/machine.h"
#include "testsuite/unit/containers/preemption.h"

#include <glib.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	LATE_CPU = CPUS - 1, /* it comes online during the run */
	FIRST_TID = 1,
	TASKS = 6,
	TASK_WORDS = 8192,
	MOST_PROBES = 32,
	/* These three are averages. */
	HITS_BETWEEN_TIMERS = 25,
	BLOCKS_BETWEEN_NAPS = 400,
	ATOMIC_WRITES_BETWEEN_NAPS = 60,
	NAP_MICROSECONDS = 10,
	TIMER_SLACK_NANOSECONDS = 1000,
};

struct probes {
	const struct spile_probe *items[MOST_PROBES];
	uint32_t count;
};

__thread struct hit *running_hit;
static __thread uint32_t this_cpu = CPUS, random_state;

static uint32_t seed, hits_on_each_cpu;
static bool pauses;
static struct probes probes_that[FIRES_BY_EVENT + 1];
static bool timer_is_running[MOST_PROBES];
/* Every member of a task holds its tid, so the kernel's layout does not matter. */
static uint32_t tasks[TASKS][TASK_WORDS];
static GPtrArray *hits_of[CPUS + 1];
static uint64_t tickets;
static bool is_publishing;

/* Preemption --------------------------------------------------------------------------------- */

uint32_t random_below(uint32_t limit)
{
	return (uint32_t)rand_r(&random_state) % limit;
}

void nap(void)
{
	if (this_cpu < CPUS)
		usleep(NAP_MICROSECONDS);
}

void before_atomic_write(void)
{
	if (!random_below(ATOMIC_WRITES_BETWEEN_NAPS))
		nap();
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __sanitizer_cov_trace_pc(void);

/* The compiler calls this in each basic block of the script and of the runtime. */
__attribute__((no_sanitize_thread)) void __sanitizer_cov_trace_pc(void)
{
	static __thread uint32_t blocks_left;

	if (!blocks_left--) {
		blocks_left = random_below(2 * BLOCKS_BETWEEN_NAPS);
		nap();
	}
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Hits --------------------------------------------------------------------------------------- */

void take_ticket(void)
{
	running_hit->ticket = __atomic_add_fetch(&tickets, 1, __ATOMIC_RELAXED);
}

/* A record takes its sequence number and its hit a ticket in one step, so the two orders agree. */
static void publish_record(struct spile_context *c)
{
	while (__atomic_test_and_set(&is_publishing, __ATOMIC_RELAXED))
		nap();
	take_ticket();
	spile_ring_close_record(c, !(c->pending & SPILE_PENDING_SKIPPED));
	__atomic_clear(&is_publishing, __ATOMIC_RELAXED);
}

static void run_hit(const struct spile_probe *probe, bool can_pause)
{
	struct spile_context *c = context_of(this_cpu);
	struct hit *const interrupted = running_hit, *hit = g_new0(struct hit, 1);

	hit->probe = probe;
	hit->cpu = this_cpu;
	hit->tid = FIRST_TID + random_below(TASKS);
	hit->can_pause = can_pause;
	/* These are fd, count and offset. testsuite/programs/on_every_cpu.c has the same ranges. */
	hit->words[0] = 100 + random_below(6);
	hit->words[2] = random_below(40);
	hit->words[3] = random_below(1000);
	g_ptr_array_add(hits_of[this_cpu], hit);

	c->probe = probe;
	c->task = tasks[hit->tid - FIRST_TID];
	c->event = hit->words;
	running_hit = hit;
	hit->began = __atomic_load_n(&tickets, __ATOMIC_RELAXED);
	probe->handler(c);
	hit->pending = c->pending;
	hit->late_stripes = c->late_stripe_count;
	if (c->pending & SPILE_PENDING_RECORD)
		publish_record(c);
	else if (!hit->ticket)
		take_ticket();
	finish_hit(c);
	running_hit = interrupted;
}

/* A timer may fire on any CPU, but the kernel never runs it beside itself. */
static bool run_timer(uint32_t number, bool can_pause)
{
	if (__atomic_test_and_set(&timer_is_running[number], __ATOMIC_ACQUIRE))
		return false;
	run_hit(probes_that[FIRES_BY_TIMER].items[number], can_pause);
	__atomic_clear(&timer_is_running[number], __ATOMIC_RELEASE);
	return true;
}

static void run_random_hit(bool can_pause)
{
	const struct probes *timers = &probes_that[FIRES_BY_TIMER];
	const struct probes *events = &probes_that[FIRES_BY_EVENT];

	if (!timers->count || random_below(HITS_BETWEEN_TIMERS) ||
	    !run_timer(random_below(timers->count), can_pause))
		run_hit(events->items[random_below(events->count)], can_pause);
}

void run_interrupt(void)
{
	run_random_hit(false);
}

static void *run_cpu(void *number)
{
	this_cpu = *(const uint32_t *)number;
	random_state = seed * CPUS + this_cpu;
	prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NANOSECONDS);
	if (this_cpu == LATE_CPU) {
		while (__atomic_load_n(&tickets, __ATOMIC_RELAXED) < hits_on_each_cpu / 2)
			nap();
		add_cpu(LATE_CPU);
	}
	while (hits_of[this_cpu]->len < hits_on_each_cpu)
		run_random_hit(pauses && random_below(2));
	return NULL;
}

/* The run ------------------------------------------------------------------------------------ */

static void sort_probes(void)
{
	for (uint32_t i = 0; i < spile_script.group_count; i++) {
		const struct spile_probe_group *group = &spile_script.groups[i];
		struct probes *probes = &probes_that[group->provider->fires];

		g_assert(probes->count + group->count <= MOST_PROBES);
		for (uint32_t j = 0; j < group->count; j++)
			probes->items[probes->count++] = &group->probes[j];
	}
}

static void run_sleepable(const struct probes *probes)
{
	spile_fold_deltas(NULL);
	for (uint32_t i = 0; i < probes->count; i++)
		run_hit(probes->items[i], false);
}

static void run_cpus(void)
{
	pthread_t threads[CPUS];
	uint32_t numbers[CPUS];

	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		numbers[cpu] = cpu;
		if (pthread_create(&threads[cpu], NULL, run_cpu, &numbers[cpu]))
			g_error("cannot start a thread");
	}
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		pthread_join(threads[cpu], NULL);
}

static void print_hit(void *item, void *unused G_GNUC_UNUSED)
{
	const struct hit *hit = item;
	const char *outcome = hit->pending & SPILE_PENDING_SKIPPED ? "skipped" :
			      hit->pending & SPILE_PENDING_ERROR   ? "failed" :
								     "completed";

	printf("hit %s %" PRIu64 " %" PRIu64 " %u %u %u %" PRId64 " %" PRId64 " %" PRId64, outcome,
	       hit->ticket, hit->began, hit->probe->number, hit->cpu, hit->tid, hit->words[0],
	       hit->words[2], hit->words[3]);
	for (uint32_t i = 0; i < hit->overflow_count; i++)
		printf(" %s", hit->overflows[i]);
	printf("\n");
	if (hit->late_stripes)
		printf("late %u\n", hit->late_stripes);
}

static void print_records(void)
{
	struct ring_view views[CPUS + 1];
	struct rings rings = { .status = &(struct spile_status){},
			       .views = views,
			       .current = views,
			       .size = RING_SIZE,
			       .count = CPUS + 1 };

	for (uint32_t cpu = 0; cpu <= CPUS; cpu++)
		views[cpu] = (struct ring_view){ .positions = context_of(cpu)->ring->positions };
	for (const struct spile_record *record; (record = rings_peek(&rings));) {
		g_autofree char *items = g_base64_encode((const guchar *)(record + 1),
							 record->size - sizeof(*record));

		g_assert(record->kind == SPILE_RECORD_ITEMS);
		printf("record %s\n", items);
		rings_consume(&rings, record);
	}
}

int main(int count, char **words)
{
	if (count != 4)
		g_error("usage: machine SEED HITS PAUSES");
	seed = strtoul(words[1], NULL, 10);
	hits_on_each_cpu = strtoul(words[2], NULL, 10);
	pauses = strtoul(words[3], NULL, 10);
	for (uint32_t task = 0; task < TASKS; task++)
		for (uint32_t word = 0; word < TASK_WORDS; word++)
			tasks[task][word] = FIRST_TID + task;
	for (uint32_t cpu = 0; cpu <= CPUS; cpu++)
		hits_of[cpu] = g_ptr_array_new();

	create_machine();
	for (uint32_t cpu = 0; cpu < LATE_CPU; cpu++)
		add_cpu(cpu);
	sort_probes();
	run_sleepable(&probes_that[FIRES_AT_BEGIN]);
	run_cpus();
	run_sleepable(&probes_that[FIRES_AT_END]);

	for (uint32_t cpu = 0; cpu <= CPUS; cpu++)
		g_ptr_array_foreach(hits_of[cpu], print_hit, NULL);
	print_records();
	return 0;
}
