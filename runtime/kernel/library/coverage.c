// SPDX-License-Identifier: GPL-2.0-or-later
/* Which processes a report covers, and what is needed to explain an empty one. */
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/script.h"

#include <linux/sched/signal.h>

enum {
	WORK_PER_TASK = 40
};

void spile_widen_to_all_processes(struct spile_context *c)
{
	WRITE_ONCE(spile_processes.covers_all, true);
}

int64_t spile_task_with_name(struct spile_context *c, const struct spile_string *name)
{
	const struct task_struct *found = NULL;
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		if ((!found || thread == process) &&
		    !strncmp(thread->comm, name->text, TASK_COMM_LEN))
			found = thread;
		spile_charge(c, WORK_PER_TASK);
	}
	rcu_read_unlock();
	return (int64_t)found;
}

int64_t spile_has_recorded_unbroken(struct spile_context *c)
{
	return spile_run_is(RUN_HAS_STARTED) && !spile_run_is(RUN_PARTIAL | RUN_FAILED);
}
