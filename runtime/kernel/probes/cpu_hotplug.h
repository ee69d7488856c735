/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells of each CPU that comes online, from a worker: the hotplug lock is held when the kernel says
 * so, and perf takes it. */
#pragma once

#include "runtime/kernel/probes/hooks.h"

#include <linux/cpumask.h>
#include <linux/workqueue.h>

struct arrivals {
	void (*on_arrival)(struct arrivals *arrivals, u32 cpu);
	struct hook hook;
	struct work_struct work;
	DECLARE_BITMAP(pending, NR_CPUS);
};

/* Start from zeros. Call the second whatever the result of the first. */
int spile_arrivals_watch(struct arrivals *arrivals,
			 void (*on_arrival)(struct arrivals *arrivals, u32 cpu));
void spile_arrivals_unwatch(struct arrivals *arrivals);
