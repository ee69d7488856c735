// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This uses the cpuhp_exit tracepoint and not cpuhp_setup_state(), since the kernel has only some
 * thirty dynamic hotplug states for all modules, and warns when they run out.
 */
#include "runtime/kernel/probes/cpu_hotplug.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

static void report_online_cpus(struct work_struct *work)
{
	struct cpu_watcher *watcher = container_of(work, struct cpu_watcher, work);

	/* Waits until the CPU is all the way up, or down. */
	cpus_read_lock();
	cpus_read_unlock();
	for (u32 cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (test_and_clear_bit(cpu, watcher->pending) && cpu_online(cpu))
			watcher->on_online(watcher, cpu);
}

static void on_step(void *data, unsigned int cpu, int state, int step, int result)
{
	struct cpu_watcher *watcher = data;

	if (step == CPUHP_AP_ACTIVE) {
		set_bit(cpu, watcher->pending);
		queue_work(system_unbound_wq, &watcher->work);
	}
}

int spile_cpu_watcher_start(struct cpu_watcher *watcher,
			    void (*on_online)(struct cpu_watcher *watcher, u32 cpu))
{
	watcher->on_online = on_online;
	watcher->hook = (struct hook){ "cpuhp_exit", on_step, .data = watcher };
	INIT_WORK(&watcher->work, report_online_cpus);
	return spile_hook_attach(&watcher->hook);
}

void spile_cpu_watcher_stop(struct cpu_watcher *watcher)
{
	spile_hooks_detach(&watcher->hook, 1);
	cancel_work_sync(&watcher->work);
}
