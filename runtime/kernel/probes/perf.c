// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples of performance counters and of the CPU's clock, and hardware watchpoints, on each CPU
 * that is online. */
#include "arch_watchpoints.h"
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/probes/cpu_hotplug.h"
#include "runtime/kernel/probes/watch.h"
#include "runtime/kernel/core/memory.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

enum {
	HIGHEST_RATE = 20000
};

typedef void attribute_setter(const struct spile_probe *probe, struct perf_event_attr *attributes);

struct events {
	const struct spile_probe_group *group;
	attribute_setter *set_attributes;
	perf_overflow_handler_t on_event;
	struct perf_event **all; /* by CPU, and then by probe */
	struct cpu_watcher watcher;
};

static struct events counters, watchpoints;
static DEFINE_MUTEX(events_mutex);
/* By example: the period from its profile_rate(), or 0 for each probe's own. */
static u32 profile_periods[SPILE_MOST_EXAMPLES];

static void release_on(struct events *events, u32 cpu)
{
	for (u32 i = 0; i < events->group->count; i++) {
		struct perf_event **event = &events->all[cpu * events->group->count + i];

		if (*event)
			perf_event_release_kernel(*event);
		*event = NULL;
	}
}

static int create_on(struct events *events, u32 cpu)
{
	for (u32 i = 0; i < events->group->count; i++) {
		const struct spile_probe *probe = &events->group->probes[i];
		struct perf_event_attr attributes = { .size = sizeof(attributes) };
		struct perf_event *event;

		events->set_attributes(probe, &attributes);
		event = perf_event_create_kernel_counter(&attributes, cpu, NULL, events->on_event,
							 (void *)probe);
		if (!IS_ERR(event))
			events->all[cpu * events->group->count + i] = event;
		else if (cpu_online(cpu) && spile_note_arming(probe, PTR_ERR(event)))
			return PTR_ERR(event);
	}
	return 0;
}

/* The kernel stops a CPU's events for good when it goes offline, so they are made anew. */
static void on_online(struct cpu_watcher *watcher, u32 cpu)
{
	struct events *events = container_of(watcher, struct events, watcher);

	mutex_lock(&events_mutex);
	release_on(events, cpu);
	create_on(events, cpu);
	mutex_unlock(&events_mutex);
}

static int create_events(struct events *events, const struct spile_probe_group *group,
			 attribute_setter *set_attributes, perf_overflow_handler_t on_event)
{
	int result, cpu;

	*events = (struct events){ group, set_attributes, on_event,
				   spile_allocate_zeroed(array_size(group->count, nr_cpu_ids),
							 sizeof(*events->all)) };
	if (!events->all || !spile_claim_memory((u64)group->count * num_online_cpus() * 2 *
						sizeof(struct perf_event)))
		return -ENOMEM;
	result = spile_cpu_watcher_start(&events->watcher, on_online);
	mutex_lock(&events_mutex);
	for_each_online_cpu(cpu) {
		release_on(events, cpu);
		result = result ?: create_on(events, cpu);
	}
	mutex_unlock(&events_mutex);
	return result;
}

static void release_events(struct events *events)
{
	if (!events->all)
		return;
	spile_cpu_watcher_stop(&events->watcher);
	for (u32 cpu = 0; cpu < nr_cpu_ids; cpu++)
		release_on(events, cpu);
	kvfree(events->all);
	events->all = NULL;
}

/*
 * This asks the probe and not the event's attributes, since newer kernels rewrite a clock's type.
 */
static bool is_on_clock(const struct spile_probe *probe)
{
	const struct spile_perf_details *details = probe->details;

	return details->type == PERF_TYPE_SOFTWARE && details->config == PERF_COUNT_SW_CPU_CLOCK;
}

static u32 chosen_period(const struct spile_probe *probe)
{
	const struct spile_perf_details *details = probe->details;

	return is_on_clock(probe) ? profile_periods[details->example] : 0;
}

static void on_sample(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct spile_probe *probe = event->overflow_handler_context;
	const struct spile_perf_details *details = probe->details;

	if (!details->is_watched || spile_watch_covers(&details->watch, current, current->mm))
		spile_run_atomic(probe, NULL, regs);
}

static void set_counter_attributes(const struct spile_probe *probe,
				   struct perf_event_attr *attributes)
{
	const struct spile_perf_details *details = probe->details;
	const u32 period = chosen_period(probe);

	attributes->type = details->type;
	attributes->config = details->config;
	attributes->sample_period = period ?: details->period;
	attributes->freq = details->is_frequency && !period;
}

static int arm_counters(const struct spile_probe_group *group)
{
	return spile_watch_start() ?:
		       create_events(&counters, group, set_counter_attributes, on_sample);
}

static void disarm_counters(const struct spile_probe_group *group)
{
	release_events(&counters);
	spile_watch_stop();
}

int64_t spile_profile_rate(struct spile_context *c, int64_t example)
{
	const u32 period = READ_ONCE(profile_periods[(u64)example % SPILE_MOST_EXAMPLES]);

	return period ? DIV_ROUND_CLOSEST(NSEC_PER_SEC, period) : HZ;
}

void spile_set_profile_rate(struct spile_context *c, int64_t example, int64_t rate)
{
	if (c->probe->context != SPILE_IN_SLEEPABLE)
		spile_fail(c, "profile_rate() belongs in a begin probe");
	else if (rate < 1 || rate > HIGHEST_RATE)
		spile_fail(c, "the rate of sampling is from 1 to %d a second, not %lld",
			   HIGHEST_RATE, rate);
	if (spile_unwinding(c) || !counters.all)
		return;
	mutex_lock(&events_mutex);
	WRITE_ONCE(profile_periods[(u64)example % SPILE_MOST_EXAMPLES], NSEC_PER_SEC / rate);
	for (u32 i = 0; i < nr_cpu_ids * counters.group->count; i++) {
		struct perf_event *event = counters.all[i];
		const u32 period = event ? chosen_period(event->overflow_handler_context) : 0;

		if (period)
			perf_event_period(event, period);
	}
	mutex_unlock(&events_mutex);
}

static void on_access(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	/* Where the trap comes first, the access would have to be single-stepped from here. */
	static_assert(ARCH_WATCHPOINT_TRAPS_AFTER_ACCESS);
	arch_acknowledge_watchpoint();
	spile_run_atomic(event->overflow_handler_context, NULL, regs);
}

static void set_watchpoint_attributes(const struct spile_probe *probe,
				      struct perf_event_attr *attributes)
{
	const struct spile_watchpoint_details *details = probe->details;

	hw_breakpoint_init(attributes);
	attributes->bp_addr = spile_resolve(details->address);
	attributes->bp_len = details->length;
	attributes->bp_type = details->on_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
}

static int arm_watchpoints(const struct spile_probe_group *group)
{
	return create_events(&watchpoints, group, set_watchpoint_attributes, on_access);
}

static void disarm_watchpoints(const struct spile_probe_group *group)
{
	release_events(&watchpoints);
}

const struct spile_provider spile_perf_provider = { .arm = arm_counters,
						    .disarm = disarm_counters };
const struct spile_provider spile_watchpoint_provider = { .arm = arm_watchpoints,
							  .disarm = disarm_watchpoints };
