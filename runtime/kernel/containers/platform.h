/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the freestanding parts of the runtime need from their platform, besides script.h. Those
 * parts are this folder, transport/ring.c and core/run_state.c. The platform is the rest of the
 * runtime in a module, and testsuite/unit/containers/platform.c in user space.
 *
 * Freestanding code includes no other header of the kernel, and never allocates or sleeps by
 * itself. It orders memory only with the compiler's __atomic builtins, so that ThreadSanitizer
 * checks the very orderings that the module runs with.
 */
#pragma once

#include "runtime/common/types.h"

/* The machine, under the kernel's names ------------------------------------------------------ */

#ifdef __KERNEL__
#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/list_sort.h>
#include <linux/processor.h>

#define SPILE_READ_MOSTLY __read_mostly
#else
#define SPILE_READ_MOSTLY
#define SMP_CACHE_BYTES 64

/* One more than the highest number that a CPU can have. */
extern uint32_t nr_cpu_ids;

/* Called at each turn of a busy wait. */
void cpu_relax(void);

/* A stable sort of a circular list, whose links have the layout of struct spile_link. */
struct list_head;
void list_sort(void *data, struct list_head *head,
	       int (*belongs_after)(void *data, const struct list_head *left,
				    const struct list_head *right));
#endif

struct spile_array;
struct spile_context;

/* The CPUs that have state: core/cpus.c ------------------------------------------------------ */

/* They are numbered from 0, and `c->cpu` is that number. There are at most `nr_cpu_ids`. */
extern struct spile_cpus {
	struct spile_context **contexts;
	uint32_t count;
} spile_cpus;

/*
 * The count can grow at any moment of a run, and never shrinks. A CPU is counted before its first
 * hit, and this load is sequentially consistent. So if a hit sets a word and then scans the counted
 * CPUs, any CPU that it passes over will see that word.
 */
static inline uint32_t spile_cpu_count(void)
{
	return __atomic_load_n(&spile_cpus.count, __ATOMIC_SEQ_CST);
}

/* The number must be below a count that the caller has read. */
static inline struct spile_context *spile_cpu_context(uint32_t number)
{
	return spile_cpus.contexts[number];
}

/* Long hits: core/long_hit.c ----------------------------------------------------------------- */

/* Whether a hit that has paused is holding locks, on any CPU. */
bool spile_long_hit_holds_locks(void);
/* Whether this hit may let interrupts in. */
bool spile_can_pause(struct spile_context *c);
/* Pauses a hit that can pause and holds no lock. Returns false if it has waited long enough. */
bool spile_pause_to_wait(struct spile_context *c);
/* Asks leave for work that cannot be broken off. On false an error has been raised. */
bool spile_admit_work(struct spile_context *c, uint64_t work);

/* Memory for arrays: storage/growth.c -------------------------------------------------------- */

/* Gets the array more room: at once for a sleepable handler, and soon for any other. */
void spile_growth_request(struct spile_context *c, struct spile_array *array);
/* Raises the error for an array that has no room. */
__attribute__((cold)) void spile_growth_fail(struct spile_context *c,
					     const struct spile_array *array);

/* stripes.h declares spile_insertion_stamp(), which is storage/stamps.c's. */

/* The rings' reader: transport/transport.c --------------------------------------------------- */

/* Safe in any context. Without `urgent`, a reader that has just been busy is left to sleep on. */
void spile_transport_wake_reader(bool urgent);
/* Wakes the reader and sleeps briefly. Returns false at once if the task is being killed. */
bool spile_transport_yield_to_reader(void);
