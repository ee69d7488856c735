// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * process.data: hardware watchpoints in each thread of the target. No other process pays for them.
 */
#include "arch_watchpoints.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/memory/auxv.h"
#include "runtime/kernel/probes/thread_events.h"
#include "runtime/kernel/probes/watch.h"

#include <linux/hw_breakpoint.h>

static struct thread_events *watchpoints;

static bool is_for(const struct spile_probe *probe, const struct task_struct *task,
		   const struct mm_struct *memory)
{
	const struct spile_user_watchpoint_details *details = probe->details;

	return task->tgid == spile_target(NULL) &&
	       spile_watch_covers(&details->watch, task, memory);
}

static void set_attributes(const struct spile_probe *probe, const struct mm_struct *memory,
			   struct perf_event_attr *attributes)
{
	const struct spile_user_watchpoint_details *details = probe->details;
	const bool is_absolute = details->watch.program == SPILE_ANY_PROGRAM;

	hw_breakpoint_init(attributes);
	if (memory)
		attributes->bp_addr =
			details->address + (is_absolute ? 0 : auxv_value(memory, AT_ENTRY));
	attributes->bp_len = details->length;
	attributes->bp_type = details->on_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
}

/* A handler's own access to the memory is not the program's, and is no hit. */
static void on_access(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	static_assert(ARCH_WATCHPOINT_TRAPS_AFTER_ACCESS);
	arch_acknowledge_watchpoint();
	if (!spile_running_context())
		spile_run_atomic(event->overflow_handler_context, NULL, regs);
}

static const struct thread_event_kind kind = { is_for, set_attributes, on_access };

static int arm(const struct spile_probe_group *group)
{
	int result = spile_thread_events_start(group, &kind, &watchpoints);

	for (u32 i = 0; !result && !spile_target(NULL) && i < group->count; i++)
		result = spile_note_arming(&group->probes[i], -ESRCH);
	return result;
}

static void disarm(const struct spile_probe_group *group)
{
	spile_thread_events_stop(watchpoints);
}

const struct spile_provider spile_user_watchpoint_provider = { .arm = arm, .disarm = disarm };
