/* Samples of performance counters and of the CPU's clock, and hardware watchpoints, on each CPU
 * that is online. */
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/troubles.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

enum {
	HIGHEST_RATE = 20000
};

struct events {
	struct perf_event **all;
	u32 count;
};

typedef void describer(const struct spile_probe *probe, struct perf_event_attr *attributes);

static int create_events(struct events *events, const struct spile_probe_group *group,
			 describer *describe, perf_overflow_handler_t on_event)
{
	int cpu;

	events->all =
		kvcalloc(array_size(group->count, nr_cpu_ids), sizeof(*events->all), GFP_KERNEL);
	if (!events->all)
		return -ENOMEM;
	for (const struct spile_probe *probe = group->probes; probe < group->probes + group->count;
	     probe++) {
		struct perf_event_attr attributes = { .size = sizeof(attributes) };

		describe(probe, &attributes);
		for_each_online_cpu(cpu)
		{
			struct perf_event *event = perf_event_create_kernel_counter(
				&attributes, cpu, NULL, on_event, (void *)probe);

			if (!IS_ERR(event))
				events->all[events->count++] = event;
			else if (spile_note_arming(probe, PTR_ERR(event)))
				return PTR_ERR(event);
		}
	}
	return 0;
}

static void release_events(struct events *events)
{
	while (events->count)
		perf_event_release_kernel(events->all[--events->count]);
	kvfree(events->all);
}

static struct events counters, watchpoints;

static void on_sample(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct spile_probe *probe = event->overflow_handler_context;
	const struct spile_perf_details *details = probe->details;

	if (!details->is_watched || spile_watch_covers(&details->watch, current, current->mm))
		spile_run_atomic(probe, NULL, regs);
}

static void describe_counter(const struct spile_probe *probe, struct perf_event_attr *attributes)
{
	const struct spile_perf_details *details = probe->details;

	attributes->type = details->type;
	attributes->config = details->config;
	attributes->sample_period = details->period;
	attributes->freq = details->is_frequency;
}

static int arm_counters(const struct spile_probe_group *group)
{
	return spile_watch_start() ?: create_events(&counters, group, describe_counter, on_sample);
}

static void disarm_counters(const struct spile_probe_group *group)
{
	release_events(&counters);
	spile_watch_stop();
}

void spile_set_profile_rate(struct spile_context *c, int64_t rate)
{
	if (c->probe->context != SPILE_IN_SLEEPABLE)
		spile_fail(c, "profile_rate() belongs in a begin probe");
	else if (rate < 1 || rate > HIGHEST_RATE)
		spile_fail(c, "the rate of sampling is from 1 to %d a second, not %lld",
			   HIGHEST_RATE, rate);
	for (u32 i = 0; i < counters.count && !spile_unwinding(c); i++) {
		/* Not the event's own attributes: newer kernels rewrite a clock's type. */
		const struct spile_probe *probe = counters.all[i]->overflow_handler_context;
		const struct spile_perf_details *details = probe->details;

		if (details->type == PERF_TYPE_SOFTWARE &&
		    details->config == PERF_COUNT_SW_CPU_CLOCK)
			perf_event_period(counters.all[i], NSEC_PER_SEC / rate);
	}
}

static void on_access(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	spile_run_atomic(event->overflow_handler_context, NULL, regs);
}

static void describe_watchpoint(const struct spile_probe *probe, struct perf_event_attr *attributes)
{
	const struct spile_watchpoint_details *details = probe->details;

	hw_breakpoint_init(attributes);
	attributes->bp_addr = spile_resolve(details->address);
	attributes->bp_len = details->length;
	attributes->bp_type = details->on_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
}

static int arm_watchpoints(const struct spile_probe_group *group)
{
	return create_events(&watchpoints, group, describe_watchpoint, on_access);
}

static void disarm_watchpoints(const struct spile_probe_group *group)
{
	release_events(&watchpoints);
}

const struct spile_provider spile_perf_provider = { .arm = arm_counters,
						    .disarm = disarm_counters };
const struct spile_provider spile_watchpoint_provider = { .arm = arm_watchpoints,
							  .disarm = disarm_watchpoints };
