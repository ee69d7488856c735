// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * perf.*.counter, which counts events for each thread and never fires, and @perf, which reads it.
 */
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/thread_events.h"
#include "runtime/kernel/probes/watch.h"

static const struct spile_probe_group *armed_group;
static struct thread_events *counters;

static const struct spile_counter_details *details_of(const struct spile_probe *probe)
{
	return probe->details;
}

static bool is_for(const struct spile_probe *probe, const struct task_struct *task,
		   const struct mm_struct *memory)
{
	return spile_watch_covers(&details_of(probe)->watch, task, memory);
}

/* A counter that is not pinned could be set aside for others' turns, and would miss events. */
static void set_attributes(const struct spile_probe *probe, const struct mm_struct *memory,
			   struct perf_event_attr *attributes)
{
	attributes->type = details_of(probe)->type;
	attributes->config = details_of(probe)->config;
	attributes->pinned = true;
}

static const struct thread_event_kind kind = { is_for, set_attributes };

static int arm(const struct spile_probe_group *group)
{
	armed_group = group;
	return spile_thread_events_start(group, &kind, &counters);
}

/* Other providers' handlers may still be reading. */
static void disarm(const struct spile_probe_group *group)
{
	struct thread_events *stopped = xchg(&counters, NULL);

	synchronize_rcu();
	spile_thread_events_stop(stopped);
}

/* This is what perf_event_read_local() does, which the kernel does not export. */
static u64 read_own_event(struct spile_context *c, struct perf_event *event, const char *name)
{
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR)
		spile_fail(c, "the processor has no counter free for '%s'", name);
	else if (READ_ONCE(event->oncpu) == smp_processor_id())
		event->pmu->read(event);
	return local64_read(&event->count);
}

int64_t spile_perf_count(struct spile_context *c, const struct spile_string *name)
{
	const bool is_in_own_thread = c->task == current && c->probe->context != SPILE_IN_SLEEPABLE;
	struct thread_events *all = is_in_own_thread ? smp_load_acquire(&counters) : NULL;

	for (u32 i = 0; all && i < armed_group->count; i++) {
		struct perf_event *event;
		bool is_coming;

		if (strcmp(details_of(&armed_group->probes[i])->name, name->text))
			continue;
		event = spile_thread_event(all, i, &is_coming);
		if (is_coming)
			return 0;
		if (event)
			return read_own_event(c, event, name->text);
	}
	spile_fail(c, "the counter '%s' does not count this thread", name->text);
	return 0;
}

const struct spile_provider spile_counter_provider = { .arm = arm, .disarm = disarm };
