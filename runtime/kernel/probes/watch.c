// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The target of -c or -x and its descendants are kept as a bit for each process id, so a child
 * stays among them when it is orphaned.
 */
#include "runtime/kernel/probes/watch.h"

#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/hooks.h"
#include "runtime/kernel/core/memory.h"

#include <linux/bitops.h>
#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/threads.h>

enum {
	LONGEST_ANCESTRY = 1000
};

static unsigned long *family __read_mostly; /* NULL if there is no target */
static u32 users;
static struct pid_namespace *tracer_space __read_mostly; /* in which a process(PID) was named */

/* A process id is reused only through a fork, which sets its bit anew, so an exit needs no hook. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	const bool is_member = test_bit(parent->tgid, family);

	/* Every hit reads the bits, so the forks of other processes must not write them. */
	if (test_bit(child->tgid, family) != is_member)
		assign_bit(child->tgid, family, is_member);
}

static struct hook fork_hook = { "sched_process_fork", on_fork };

static bool descends_from(const struct task_struct *task, pid_t ancestor)
{
	for (u32 steps = 0; task->pid && steps < LONGEST_ANCESTRY;
	     steps++, task = rcu_dereference(task->real_parent))
		if (task->tgid == ancestor)
			return true;
	return false;
}

int spile_watch_start(void)
{
	const pid_t target = spile_target(NULL);
	const struct task_struct *task;
	int result;

	tracer_space = task_active_pid_ns(current);
	if (users++ || !target)
		return 0;
	family = spile_allocate_zeroed(BITS_TO_LONGS(PID_MAX_LIMIT + 1), sizeof(*family));
	result = family ? spile_hook_attach(&fork_hook) : -ENOMEM;
	if (result)
		return result;
	rcu_read_lock();
	for_each_process(task)
		if (descends_from(task, target))
			set_bit(task->tgid, family);
	rcu_read_unlock();
	spile_processes.family = (const u64 *)family;
	spile_processes.family_size = PID_MAX_LIMIT + 1;
	return 0;
}

void spile_watch_stop(void)
{
	if (!users || --users)
		return;
	spile_processes.family_size = 0;
	spile_hooks_detach(&fork_hook, 1);
	kvfree(family);
}

const struct spile_facility spile_target_family = { .create = spile_watch_start,
						    .destroy = spile_watch_stop };

static pid_t id_to_tracer(const struct task_struct *task)
{
	return tracer_space == &init_pid_ns ?
		       task->tgid :
		       task_tgid_nr_ns((struct task_struct *)task, tracer_space);
}

bool spile_watch_covers(const struct spile_watch *watch, const struct task_struct *task,
			const struct mm_struct *memory)
{
	if (!memory || (watch->program != SPILE_ANY_PROGRAM &&
			!spile_runs_program(memory, spile_file(watch->program))))
		return false;
	if (!task)
		return true;
	return watch->pid ? id_to_tracer(task) == watch->pid :
			    !family || test_bit(task->tgid, family) ||
				    (watch->can_widen && spile_processes.covers_all);
}

bool spile_watch_covers_memory(const struct spile_watch *watch, const struct mm_struct *memory)
{
	bool is_covered;

	rcu_read_lock();
	is_covered = spile_watch_covers(watch, compat_memory_owner(memory), memory);
	rcu_read_unlock();
	return is_covered;
}
