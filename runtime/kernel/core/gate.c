// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/gate.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/irq_work.h>
#include <linux/string.h>
#include <linux/workqueue.h>

enum {
	MOST_ENTRIES_AT_THE_STOP = 2048
};

enum gate_state {
	GATE_UNUSED, /* the begin probes have yet to end */
	GATE_WAITING,
	GATE_OPENING,
	GATE_OPEN,
	GATE_SHUT,
};

bool spile_probes_enabled __read_mostly;

static atomic_t state __read_mostly;
static struct trigger triggers[SPILE_TRIGGER_SIDES] = { [SPILE_STOP].given.kind = SPILE_ON_CALL };
static const struct spile_probe_group *own_probes;
static u32 first_put_off = U32_MAX; /* of those */
static DECLARE_WAIT_QUEUE_HEAD(start_queue);

static void follow_start(struct work_struct *work)
{
	spile_session_start_groups(false);
	wake_up_interruptible(&start_queue);
}

static DECLARE_WORK(start_work, follow_start);

static void queue_start_work(struct irq_work *work)
{
	queue_work(system_highpri_wq, &start_work);
}

/* The start can fire inside the scheduler. */
static COMPAT_DEFINE_PROMPT_IRQ_WORK(start_interrupt, queue_start_work);

bool spile_gate_is_waiting(void)
{
	return atomic_read(&state) == GATE_WAITING;
}

bool spile_gate_starts_late(void)
{
	return triggers[SPILE_START].given.kind != SPILE_ON_NOW;
}

enum spile_trigger_side spile_gate_turn(void)
{
	const enum gate_state now = atomic_read(&state);

	return now == GATE_WAITING ? SPILE_START :
	       now == GATE_OPEN	   ? SPILE_STOP :
				     SPILE_TRIGGER_SIDES;
}

/* The stop can fire with interrupts off, where a report on large arrays could not pause. Nothing
 * changes the arrays after the stop, so such a report can as well wait for the end of the run. */
static bool must_wait_for_the_end(const struct spile_probe *probe)
{
	return probe->parameters[0] == SPILE_STOP && probe->is_report && irqs_disabled() &&
	       spile_script.storage &&
	       spile_script.storage->count_entries() > MOST_ENTRIES_AT_THE_STOP;
}

static void run_own_probes(enum spile_trigger_side side, u32 first)
{
	for (u32 i = first; own_probes && i < own_probes->count; i++) {
		const struct spile_probe *probe = &own_probes->probes[i];

		if (spile_session_has_failed() && !spile_session_keeps_results())
			return;
		if (probe->parameters[0] != side)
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
	if (atomic_cmpxchg(&state, GATE_OPEN, GATE_SHUT) != GATE_OPEN)
		return;
	WRITE_ONCE(spile_probes_enabled, false);
	run_own_probes(SPILE_STOP, 0);
	if (!spile_session_is_stopping())
		spile_transport_note_fired(SPILE_STOP);
	spile_exit(NULL);
}

static void open(void)
{
	if (atomic_cmpxchg(&state, GATE_WAITING, GATE_OPENING) != GATE_WAITING)
		return;
	run_own_probes(SPILE_START, 0);
	spile_transport_note_fired(SPILE_START);
	/* Pairs with the barrier in stopping: one side sees the other. */
	smp_store_mb(spile_probes_enabled, !spile_session_is_stopping());
	if (spile_session_is_stopping())
		WRITE_ONCE(spile_probes_enabled, false);
	atomic_cmpxchg(&state, GATE_OPENING, GATE_OPEN);
	if (spile_gate_starts_late())
		irq_work_queue(&start_interrupt);
	if (triggers[SPILE_STOP].given.kind == SPILE_ON_NOW)
		shut();
}

/* Newer kernels' tracepoints can be preempted, which would leave the gate half open meanwhile. */
void spile_gate_fire(enum spile_trigger_side side)
{
	preempt_disable();
	if (side == SPILE_STOP)
		shut();
	else if (side == SPILE_START && !spile_session_is_stopping())
		open();
	preempt_enable();
}

/* The module may be run with other triggers than those that it was built with. */
void spile_trigger_by_probe(struct spile_context *c, int64_t side)
{
	if ((u64)side < SPILE_TRIGGER_SIDES && triggers[side].given.kind == SPILE_ON_PROBE &&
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
	kfree(triggers[request->side].text);
	triggers[request->side] = (struct trigger){ *request, text };
	return 0;
}

int spile_gate_arm(void)
{
	return spile_triggers_watch(triggers);
}

void spile_gate_begin(void)
{
	for (u32 side = 0; side < SPILE_TRIGGER_SIDES; side++)
		atomic_set(&triggers[side].presses, 0);
	atomic_set_release(&state, GATE_WAITING);
	spile_session_start_groups(true);
	if (!spile_gate_starts_late()) {
		spile_gate_fire(SPILE_START);
		spile_session_start_groups(false);
	}
}

/* The script's own probes must be out, since one of those can be a trigger. */
void spile_gate_disarm(void)
{
	atomic_set(&state, GATE_SHUT);
	spile_triggers_unwatch();
	irq_work_sync(&start_interrupt);
	cancel_work_sync(&start_work);
	for (u32 side = 0; side < SPILE_TRIGGER_SIDES; side++) {
		kfree(triggers[side].text);
		triggers[side].text = NULL;
	}
}

void spile_gate_finish_stop(void)
{
	run_own_probes(SPILE_STOP, first_put_off);
}

__poll_t spile_gate_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &start_queue, table);
	return atomic_read(&state) >= GATE_OPEN ? EPOLLIN : 0;
}

static int arm(const struct spile_probe_group *group)
{
	own_probes = group;
	return 0;
}

const struct spile_provider spile_trigger_provider = { .arm = arm };
