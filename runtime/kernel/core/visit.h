/* A sleepable handler that runs on behalf of another thread, and can read that one's memory. */
#pragma once

#include <linux/mm_types.h>
#include <linux/sched.h>

/* All NULL between visits. They happen one at a time. */
extern struct visit {
	struct task_struct *task;
	struct mm_struct *memory; /* NULL if it has none, or keeps it locked */
} spile_visit;

/* It may wait for a page. */
bool spile_read_visited(void *to, u64 address, u32 size);
