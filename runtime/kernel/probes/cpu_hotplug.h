/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls back for each CPU that comes online. The callback runs in a worker, since the kernel
 * reports the CPU with the hotplug lock held, and creating a perf event takes that lock.
 */
#pragma once

#include "runtime/kernel/probes/hooks.h"

#include <linux/cpumask.h>
#include <linux/workqueue.h>

struct cpu_watcher {
	void (*on_online)(struct cpu_watcher *watcher, u32 cpu);
	struct hook hook;
	struct work_struct work;
	DECLARE_BITMAP(pending, NR_CPUS);
};

/* The watcher must start zeroed. Stop it even if starting it failed. */
int spile_cpu_watcher_start(struct cpu_watcher *watcher,
			    void (*on_online)(struct cpu_watcher *watcher, u32 cpu));
void spile_cpu_watcher_stop(struct cpu_watcher *watcher);
