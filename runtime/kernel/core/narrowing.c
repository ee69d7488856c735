// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --cgroup and --container. A narrowed run never has the flag RUN_ADMITS_ALL, so each of its hits
 * comes here, and no other run pays for the test.
 *
 * The translator gives each probe an owner, which says whose cgroup counts. Most hits belong to the
 * task that runs the probed code. In an interrupt that task is a bystander, so such a hit is left
 * out, and spile-run says so at the end. A handler that knows better, as one does that has a socket
 * or that calls is_reported(), sees every hit, and tests the cgroup itself through
 * spile_chosen_cgroup().
 */
#include "runtime/kernel/core/narrowing.h"

#include "kernel_features.h"
#include "runtime/kernel/core/interrupts.h"
#include "runtime/kernel/core/run_state.h"

#include <linux/cgroup.h>

static struct spile_narrowing_outcome seen __read_mostly;

#if defined(CONFIG_CGROUPS) && defined(SPILE_EXPORTS_cgroup_get_from_fd)

int spile_narrowing_set(int descriptor)
{
	struct cgroup *chosen = cgroup_get_from_fd(descriptor);

	if (IS_ERR(chosen))
		return PTR_ERR(chosen);
	if (!spile_run_apply(RUN_ON_NARROW)) {
		cgroup_put(chosen);
		return -EINVAL;
	}
	spile_processes.cgroup = chosen;
	return 0;
}

void spile_narrowing_release(void)
{
	if (spile_processes.cgroup)
		cgroup_put(spile_processes.cgroup);
	spile_processes.cgroup = NULL;
}

/* With interrupts off, RCU keeps the task's cgroup, and no function that could be probed is called.
 */
static bool is_member(struct task_struct *task)
{
	unsigned long flags;
	bool is_inside;

	raw_local_irq_save(flags);
	is_inside = cgroup_is_descendant(rcu_dereference_raw(task->cgroups)->dfl_cgrp,
					 spile_processes.cgroup);
	raw_local_irq_restore(flags);
	return is_inside;
}

#else

int spile_narrowing_set(int descriptor)
{
	return -EOPNOTSUPP;
}

void spile_narrowing_release(void)
{
}

static bool is_member(struct task_struct *task)
{
	return true;
}

#endif

/* Every CPU comes here at every hit, so the flag is written only once. */
static void note(uint32_t *flag, uint32_t value)
{
	if (!READ_ONCE(*flag))
		WRITE_ONCE(*flag, value);
}

bool spile_narrowing_admits_task(const struct spile_probe *probe, struct task_struct *task)
{
	bool is_inside;

	if (probe->owner == SPILE_OWNER_NONE || !spile_processes.cgroup)
		return true;
	is_inside = is_member(task);
	note(is_inside ? &seen.had_hits_inside : &seen.had_hits_outside, true);
	return is_inside;
}

bool spile_narrowing_admits_hit(const struct spile_probe *probe)
{
	if (probe->owner == SPILE_OWNER_RUNNING_TASK && probe->context != SPILE_IN_TASK &&
	    spile_level_of_hit(NULL) != SPILE_IN_NO_INTERRUPT) {
		note(&seen.probe_in_interrupt, probe->number + 1);
		return false;
	}
	return spile_narrowing_admits_task(probe, current);
}

void spile_narrowing_read_outcome(struct spile_narrowing_outcome *outcome)
{
	*outcome = seen;
}
