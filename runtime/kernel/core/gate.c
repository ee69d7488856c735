// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The gate lets a script trace only between two events, its start trigger and its stop trigger.
 *
 * Every probe is armed before the begin probes run, and each hit tests the run's state. A
 * trigger's hook calls spile_gate_fire(), which changes that flag then and there, in whatever
 * context the event came. So no event falls between a trigger and its effect. The callers are
 * triggers.c, the handlers of probes that are triggers, and spile-run's FIRE and END calls.
 *
 * The gate keeps no state of its own: it sends events to run_state.c, and acts if they are
 * accepted.
 *
 *   WAITING --start--> STARTING --started--> TRACING --stop--> STOPPED
 *
 * - Each side fires at most once, however many CPUs race for it, and a stop before the start is
 *   ignored.
 * - The trigger.start probes end before any event handler begins. The trigger.stop probes begin
 *   after the flag is cleared, though a handler on another CPU may still be finishing.
 * - After an exit the start no longer fires. The stop still does, at the latest from the END call,
 *   so that trigger.stop follows trigger.start.
 * - Firing never sleeps or wakes a task. Starting the timers and waking spile-run are left to a
 *   worker, by way of an irq_work.
 */
#include "runtime/kernel/core/gate.h"

#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/groups.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/irq_work.h>
#include <linux/string.h>
#include <linux/workqueue.h>

enum {
	/* A report on more array entries than this is too long for a hit that cannot pause. */
	MOST_ENTRIES_AT_THE_STOP = 2048
};

struct trigger spile_triggers[SPILE_TRIGGER_SIDES] = { [SPILE_STOP].given.kind = SPILE_ON_CALL };

static const struct spile_probe_group *own_probes; /* trigger.start and trigger.stop, or NULL */
static u32 first_put_off = U32_MAX; /* the first of those that waits for the end of the run */
static DECLARE_WAIT_QUEUE_HEAD(start_queue);

static void follow_start(struct work_struct *work)
{
	spile_groups_start(false);
	wake_up_interruptible(&start_queue);
}

static DECLARE_WORK(start_work, follow_start);

static void queue_start_work(struct irq_work *work)
{
	queue_work(system_highpri_wq, &start_work);
}

/* The start can fire inside the scheduler, where no work may be queued. */
static COMPAT_DEFINE_PROMPT_IRQ_WORK(start_interrupt, queue_start_work);

bool spile_gate_starts_late(void)
{
	return spile_triggers[SPILE_START].given.kind != SPILE_ON_NOW;
}

enum spile_trigger_side spile_gate_turn(void)
{
	const enum run_phase phase = spile_run_phase();

	return phase == RUN_WAITING ? SPILE_START :
	       phase == RUN_TRACING ? SPILE_STOP :
				      SPILE_TRIGGER_SIDES;
}

static enum spile_trigger_side side_of(const struct spile_probe *probe)
{
	return ((const struct spile_trigger_details *)probe->details)->side;
}

/*
 * The stop can fire with interrupts off, where a report on large arrays could not pause, or on a
 * CPU that has no state. Nothing changes the arrays after the stop, so its probes can as well wait
 * for the end of the run.
 */
static bool must_wait_for_the_end(const struct spile_probe *probe)
{
	if (side_of(probe) != SPILE_STOP)
		return false;
	if (!raw_cpu_read(spile_atomic_states->is_added))
		return spile_run_phase() < RUN_ENDING;
	return probe->is_report && irqs_disabled() && spile_script.storage &&
	       spile_script.storage->count_entries() > MOST_ENTRIES_AT_THE_STOP;
}

/* A failure keeps the probes from running, unless the script wants what it has gathered. */
static bool may_run_own_probes(void)
{
	return !spile_run_is(RUN_FAILED) ||
	       (spile_run_is(RUN_KEEPS_RESULTS) && spile_run_is(RUN_HAS_STARTED));
}

static void run_own_probes(enum spile_trigger_side side, u32 first)
{
	for (u32 i = first; own_probes && i < own_probes->count; i++) {
		const struct spile_probe *probe = &own_probes->probes[i];

		if (!may_run_own_probes())
			return;
		if (side_of(probe) != side)
			continue;
		if (must_wait_for_the_end(probe)) {
			first_put_off = i;
			return;
		}
		spile_run_ungated(probe);
	}
}

static void shut(void)
{
	if (!spile_run_apply(RUN_ON_STOP))
		return;
	run_own_probes(SPILE_STOP, 0);
	if (!spile_run_is(RUN_EXITING))
		spile_transport_note_fired(SPILE_STOP);
	spile_exit(NULL);
}

static void open(void)
{
	if (!spile_run_apply(RUN_ON_START))
		return;
	run_own_probes(SPILE_START, 0);
	spile_transport_note_fired(SPILE_START);
	spile_run_apply(RUN_ON_STARTED);
	if (spile_gate_starts_late())
		irq_work_queue(&start_interrupt);
	if (spile_triggers[SPILE_STOP].given.kind == SPILE_ON_NOW)
		shut();
}

/* Newer kernels' tracepoints can be preempted, which would leave the gate half open meanwhile. */
void spile_gate_fire(enum spile_trigger_side side)
{
	preempt_disable();
	if (side == SPILE_STOP)
		shut();
	else if (side == SPILE_START)
		open();
	preempt_enable();
}

/* The module may be run with other triggers than those that it was built with. */
void spile_trigger_by_probe(struct spile_context *c, int64_t side)
{
	if ((u64)side < SPILE_TRIGGER_SIDES && spile_triggers[side].given.kind == SPILE_ON_PROBE &&
	    !c->pending && c->probe->is_trigger)
		spile_gate_fire(side);
}

int spile_gate_set(const struct spile_set_trigger *request)
{
	char *text;

	if (request->side >= SPILE_TRIGGER_SIDES || request->kind >= SPILE_TRIGGER_KINDS)
		return -EINVAL;
	text = strndup_user(u64_to_user_ptr(request->text), SPILE_PATH_ROOM);
	if (IS_ERR(text))
		return PTR_ERR(text);
	kfree(spile_triggers[request->side].text);
	spile_triggers[request->side] = (struct trigger){ *request, text };
	return 0;
}

void spile_gate_begin(void)
{
	for (u32 side = 0; side < SPILE_TRIGGER_SIDES; side++)
		atomic_set(&spile_triggers[side].presses, 0);
	spile_run_apply(RUN_ON_BEGUN);
	spile_groups_start(true);
	if (!spile_gate_starts_late()) {
		spile_gate_fire(SPILE_START);
		spile_groups_start(false);
	}
}

void spile_gate_disarm(void)
{
	irq_work_sync(&start_interrupt);
	cancel_work_sync(&start_work);
	for (u32 side = 0; side < SPILE_TRIGGER_SIDES; side++) {
		kfree(spile_triggers[side].text);
		spile_triggers[side].text = NULL;
	}
}

static long run_last_stop_probes(void *unused)
{
	run_own_probes(SPILE_STOP, spile_run_apply(RUN_ON_LATE_STOP) ? 0 : first_put_off);
	return 0;
}

void spile_gate_finish_stop(void)
{
	spile_cpus_call_with_state(run_last_stop_probes);
}

__poll_t spile_gate_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &start_queue, table);
	return spile_run_phase() >= RUN_TRACING ? EPOLLIN : 0;
}

static int arm(const struct spile_probe_group *group)
{
	own_probes = group;
	return 0;
}

const struct spile_provider spile_trigger_provider = { .arm = arm };
