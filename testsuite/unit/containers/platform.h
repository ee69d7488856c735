/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stands in for the kernel and the rest of the runtime, as runtime/kernel/containers/platform.h
 * asks. A thread plays a CPU by using that CPU's context.
 */
#pragma once

#include "runtime/kernel/containers/spin.h"
#include "runtime/kernel/containers/store.h"
#include "testsuite/unit/containers/check.h"

enum {
	CPUS = 4, /* nr_cpu_ids is one more, so that one number belongs to no CPU */
	LISTED_CPUS = 2, /* the others play CPUs that came online during the run */
	LOCK_SPINS = 2000,
	STRING_ROOM = 1000,
	LOCKS = 3,
	LISTED_ARRAYS = 2,
};

/* What a case can steer, before it starts threads. All is zero at first. */
extern struct platform {
	bool long_hit_holds_locks, can_pause;
	bool refuses_work; /* a hit fails once it has used up `work_left` */
	void (*on_spin)(void);
	bool (*on_pause)(void); /* returns whether the hit may wait on */
	void (*on_growth_request)(struct spile_array *array);
} platform;

/* How often this thread has called cpu_relax(). */
extern __thread uint64_t spins;
/* How often the reader of the rings was woken, or a writer waited for it. */
extern uint32_t calm_wakes, urgent_wakes, yields_to_reader;

/* The script's locks, and its summed globals. A number and an array have the first lock. */
extern struct spile_global_lock locks[LOCKS];
extern const struct spile_sum number_sum, array_sum;
/* The arrays that the script lists. They are all zeros, unless a case fills them in. */
extern struct spile_array listed_arrays[LISTED_ARRAYS];

/* Initializes a set of global locks. Each argument is a USE(). */
#define LOCK_SET(...)                                                         \
	.uses = (const struct spile_lock_use[]){ __VA_ARGS__ },               \
	.use_count = sizeof((const struct spile_lock_use[]){ __VA_ARGS__ }) / \
		     sizeof(struct spile_lock_use)
#define USE(number, mode)                                 \
	{                                                 \
		&locks[number], number, SPILE_LOCK_##mode \
	}

struct spile_context *context_of(uint32_t cpu);
/* Starts hits on the context until one gets these locks. */
void lock_until_taken(struct spile_context *c, const struct spile_lock_set *set);
/* Makes hits with this set until each of its locks that is not for WRITE is open. */
void open_locks(const struct spile_lock_set *set);
/* Publishes the record and releases the locks, as a handler's exit does. Returns `pending`. */
uint32_t end_hit(struct spile_context *c);

/* Makes an array with no room for entries, and 1 << bits buckets or else its stripes. */
struct spile_array *create_array(const struct spile_array_shape *shape, uint32_t bits);
void add_items(struct pool *pool, uint64_t count);
/* Adds buckets until there is one for each entry that the array has room for. */
void add_buckets(struct spile_array *array);
void destroy_array(struct spile_array *array);
uint32_t longest_chain(const struct spile_array *array);

static inline int64_t *value_of(const struct spile_array *array, const struct spile_entry *entry)
{
	return spile_field_at(entry, array->shape->value.offset);
}
