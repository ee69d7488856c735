// SPDX-License-Identifier: GPL-2.0-or-later
/* By a tracepoint, since the kernel has only some thirty hotplug states for all modules, and warns
 * when they run out. */
#include "runtime/kernel/probes/cpu_hotplug.h"

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

static void tell(struct work_struct *work)
{
	struct arrivals *arrivals = container_of(work, struct arrivals, work);

	/* Waits until the CPU is all the way up, or down. */
	cpus_read_lock();
	cpus_read_unlock();
	for (u32 cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (test_and_clear_bit(cpu, arrivals->pending) && cpu_online(cpu))
			arrivals->on_arrival(arrivals, cpu);
}

static void on_step(void *data, unsigned int cpu, int state, int step, int result)
{
	struct arrivals *arrivals = data;

	if (step == CPUHP_AP_ACTIVE) {
		set_bit(cpu, arrivals->pending);
		queue_work(system_unbound_wq, &arrivals->work);
	}
}

int spile_arrivals_watch(struct arrivals *arrivals,
			 void (*on_arrival)(struct arrivals *arrivals, u32 cpu))
{
	arrivals->on_arrival = on_arrival;
	arrivals->hook = (struct hook){ "cpuhp_exit", on_step, .data = arrivals };
	INIT_WORK(&arrivals->work, tell);
	return spile_hook_attach(&arrivals->hook);
}

void spile_arrivals_unwatch(struct arrivals *arrivals)
{
	spile_hooks_detach(&arrivals->hook, 1);
	cancel_work_sync(&arrivals->work);
}
