/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each process's code map: the ranges of its addresses at which images are mapped.
 *
 * A handler can run anywhere, so it cannot take mmap_lock to walk the kernel's VMAs. tracking.c
 * keeps this copy up to date instead. The invariants:
 *
 * - A code map is sorted, its ranges are disjoint, and it never changes. An update publishes a new
 *   map and frees the old one after an RCU grace period, so readers need only rcu_read_lock().
 * - A map belongs to one address space. After an exec the process's old map is never returned, even
 *   if no new mapping has been seen yet.
 * - munmap() is not tracked. No frame can be in an unmapped range, and mapping code there again
 *   replaces the stale entry.
 * - When memory runs out the map becomes empty, since frames with no names are better than frames
 *   with wrong ones.
 */
#pragma once

#include "runtime/kernel/unwind/jit.h"

#include <linux/mm_types.h>
#include <linux/sched.h>

/* A child of fork() shares its parent's map, and `users` counts the sharers. */
struct code_map {
	u32 users;
	u32 count;
	struct mapping mappings[];
};

struct process_code {
	const struct code_map *map; /* never NULL */
	struct jit *jit; /* NULL unless the process has code that is in no file */
};

/* Both are for the task's address space, `memory`, and need the RCU lock. */
struct process_code spile_code_of(const struct task_struct *task, const struct mm_struct *memory);

static inline const struct code_map *spile_code_map_of(const struct task_struct *task,
						       const struct mm_struct *memory)
{
	return spile_code_of(task, memory).map;
}

/*
 * These three follow mmap(), fork() and exit(), and none sleeps. A mapping with no image only
 * clears its range.
 */
void spile_process_map(const struct task_struct *task, const struct mm_struct *memory,
		       struct mapping mapping);
void spile_process_fork(const struct task_struct *parent, const struct task_struct *child);
void spile_process_exit(const struct task_struct *task);

/* These two note code that is in no file, and a file that names such code. Neither sleeps. */
void spile_process_add_generated_code(struct task_struct *task, const struct mm_struct *memory,
				      u64 start, u64 end);
void spile_process_add_jit_file(struct task_struct *task, const struct mm_struct *memory,
				enum spile_jit_file kind, struct file *file);
/* Returns the process's jit, which then lasts to the end of the run, or NULL. */
struct jit *spile_process_pin_jit(const struct task_struct *task, const struct mm_struct *memory);
/* Serves SPILE_CONTROL_JIT. */
int spile_process_describe_jit(struct spile_jit __user *request);

/* Whether the map has all the process's mappings, and not just those made since the run began. */
bool spile_process_is_scanned(const struct task_struct *task);
void spile_process_mark_scanned(const struct task_struct *task);

void spile_processes_destroy(void);
