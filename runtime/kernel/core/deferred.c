// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/deferred.h"

#include "runtime/kernel/compat/task_work.h"

#include <linux/module.h>
#include <linux/rcupdate.h>

enum {
	MOST_WAITING_CALLS = 64
};

static struct call {
	struct deferred deferred;
	void (*function)(u64 argument); /* NULL while the slot is free */
	u64 argument;
} calls[MOST_WAITING_CALLS];

static bool was_used;

static void run_work(struct callback_head *work)
{
	struct deferred *deferred = container_of(work, struct deferred, work);

	deferred->run(deferred);
	module_put(THIS_MODULE);
}

bool spile_defer_to(struct task_struct *task, struct deferred *deferred)
{
	deferred->work.func = run_work;
	was_used = true;
	__module_get(THIS_MODULE);
	if (compat_work_before_user_space(task, &deferred->work))
		return true;
	module_put(THIS_MODULE);
	return false;
}

bool spile_defer(struct deferred *deferred)
{
	return spile_defer_to(current, deferred);
}

static void run_call(struct deferred *deferred)
{
	struct call *call = container_of(deferred, struct call, deferred);

	call->function(call->argument);
	smp_store_release(&call->function, NULL);
}

bool spile_defer_call(void (*function)(u64 argument), u64 argument)
{
	for (struct call *call = calls; call < calls + MOST_WAITING_CALLS; call++) {
		if (cmpxchg(&call->function, NULL, function))
			continue;
		call->deferred.run = run_call;
		call->argument = argument;
		if (spile_defer(&call->deferred))
			return true;
		smp_store_release(&call->function, NULL);
		break;
	}
	return false;
}

/* run_work() still has a few instructions to run after it has dropped its module reference. */
void spile_deferred_unload(void)
{
	if (was_used)
		synchronize_rcu_tasks();
}
