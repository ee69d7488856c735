// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * begin.thread and end.thread, whose handlers run once for each thread, before the run or after it.
 */
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/remote_task.h"
#include "runtime/kernel/compat/files.h"

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>

/* Returns a reference to the next thread by id. Going by ids needs no lock between two threads. */
static struct task_struct *take_next(int *id)
{
	struct task_struct *task = NULL;

	rcu_read_lock();
	for (struct pid *pid; !task && (pid = idr_get_next(&init_pid_ns.idr, id)); ++*id)
		task = get_pid_task(pid, PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

static void visit_all(const struct spile_probe_group *group)
{
	struct task_struct *task;
	int id = 1;

	while (!spile_run_is(RUN_FAILED) && (task = take_next(&id))) {
		struct mm_struct *memory = get_task_mm(task);

		spile_remote = (struct remote_task){ task, memory };
		for (u32 i = 0; i < group->count && !task->exit_state; i++)
			if (spile_narrowing_admits_task(&group->probes[i], task))
				spile_run_sleepable_for(&group->probes[i], task);
		spile_remote = (struct remote_task){};
		if (memory)
			compat_mmput_without_waiting(memory);
		put_task_struct(task);
	}
}

static void visit_at_begin(const struct spile_probe_group *group, enum session_phase phase)
{
	if (phase == PHASE_BEGIN && !spile_run_is(RUN_EXITING))
		visit_all(group);
}

static void visit_at_end(const struct spile_probe_group *group, enum session_phase phase)
{
	if (phase == PHASE_END && spile_run_apply(RUN_ON_REPORT))
		visit_all(group);
}

const struct spile_provider spile_begin_threads_provider = { .enter_phase = visit_at_begin };
const struct spile_provider spile_end_threads_provider = { .enter_phase = visit_at_end };
