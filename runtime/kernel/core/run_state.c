// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The one owner of a run's state.
 *
 * Two kinds of caller move a run on. spile-run's control calls (session.c) prepare, arm, begin and
 * end it, one call at a time. Triggers and handlers (gate.c and outcome.c) start it, stop it, exit
 * and fail, on any CPU and in any context, and so race with the control calls and with each other.
 * A run that goes well takes this path:
 *
 *   LOADED -> PREPARING -> PREPARED -> ARMING -> ARMED -> BEGINNING -> WAITING
 *          -> STARTING -> TRACING -> STOPPED -> ENDING -> ENDED -> RELEASED
 *
 * An exit or a failure does not change the phase. It sets a flag, which turns the handlers off at
 * once, and spile-run then makes the END call. So trigger.stop and the end probes still get their
 * turns.
 *
 * The whole state is one word, and every change is one compare-and-exchange of it. No lock is held,
 * so an NMI that interrupts a change can make its own, and the interrupted one is then worked out
 * again. Callers can count on these invariants:
 *
 * - The phase never goes back. So of several callers that race for a transition which changes the
 *   phase, exactly one succeeds, and that one alone does the work which belongs to it.
 * - RUN_PROBES_ENABLED and RUN_ADMITS_ALL are derived from the rest of the word, in the same step.
 *   No order of a start and an exit can leave the handlers on, and most hits test only one bit.
 * - RUN_FAILED implies RUN_EXITING. It is the only flag of the table that is ever cleared.
 * - A change releases what its caller wrote before it, and acquires what earlier changes released.
 */
#include "runtime/kernel/core/run_state.h"

#include "runtime/kernel/containers/platform.h"

/* Phases as a set of bits. */
#define IN(phase) (1U << (phase))
#define BETWEEN(first, last) (2 * IN(last) - IN(first))
#define ALWAYS BETWEEN(RUN_LOADED, RUN_RELEASED)
/* As the next phase: the phase stays as it is. */
#define SAME RUN_PHASES

_Static_assert(RUN_PHASES - 1 <= RUN_PHASE_MASK, "the phases overlap the flags");

static const struct transition {
	enum run_event event;
	uint32_t from; /* a set of phases */
	enum run_phase to;
	uint32_t needs, unless; /* flags that must all be set, and flags that must all be clear */
	uint32_t sets, clears;
} transitions[] = {
	{ RUN_ON_PREPARE, IN(RUN_LOADED), .to = RUN_PREPARING },
	{ RUN_ON_PREPARED, IN(RUN_PREPARING), .to = RUN_PREPARED },
	{ RUN_ON_NARROW, IN(RUN_PREPARED), .to = SAME, .unless = RUN_NARROWED,
	  .sets = RUN_NARROWED },
	{ RUN_ON_ARM, IN(RUN_PREPARED), .to = RUN_ARMING },
	{ RUN_ON_ARMED, IN(RUN_ARMING), .to = RUN_ARMED },
	{ RUN_ON_BEGIN, IN(RUN_ARMED), .to = RUN_BEGINNING, .sets = RUN_HAS_BEGUN },
	{ RUN_ON_BEGUN, IN(RUN_BEGINNING), .to = RUN_WAITING },

	{ RUN_ON_START, IN(RUN_WAITING), .to = RUN_STARTING, .unless = RUN_EXITING },
	{ RUN_ON_STARTED, IN(RUN_STARTING), .to = RUN_TRACING, .sets = RUN_HAS_STARTED },
	/* The end overtook the trigger.start probes, which were running on another CPU. */
	{ RUN_ON_STARTED, IN(RUN_ENDING), .to = SAME, .sets = RUN_HAS_STARTED },
	{ RUN_ON_STOP, IN(RUN_TRACING), .to = RUN_STOPPED, .sets = RUN_HAS_STOPPED },
	/* The END call's own stop came while the trigger.start probes were still running. */
	{ RUN_ON_LATE_STOP, IN(RUN_ENDING), .to = SAME, .needs = RUN_HAS_STARTED,
	  .unless = RUN_HAS_STOPPED, .sets = RUN_HAS_STOPPED },

	{ RUN_ON_EXIT, ALWAYS, .to = SAME, .sets = RUN_EXITING },
	{ RUN_ON_FAILURE, ALWAYS, .to = SAME, .sets = RUN_EXITING | RUN_FAILED },
	{ RUN_ON_KEEP_RESULTS, ALWAYS, .to = SAME, .sets = RUN_KEEPS_RESULTS },

	{ RUN_ON_END, BETWEEN(RUN_PREPARED, RUN_STOPPED), .to = SAME, .sets = RUN_EXITING },
	{ RUN_ON_DISARM, BETWEEN(RUN_PREPARED, RUN_STOPPED), .to = RUN_ENDING,
	  .needs = RUN_EXITING },
	{ RUN_ON_REPORT, IN(RUN_ENDING), .to = SAME, .unless = RUN_FAILED },
	/* The failure is set aside, so that one in the end probes can be told from it. */
	{ RUN_ON_REPORT, IN(RUN_ENDING), .to = SAME,
	  .needs = RUN_FAILED | RUN_KEEPS_RESULTS | RUN_HAS_STARTED, .sets = RUN_PARTIAL,
	  .clears = RUN_FAILED },
	{ RUN_ON_ENDED, IN(RUN_ENDING), .to = RUN_ENDED },
	{ RUN_ON_RELEASE, ALWAYS, .to = RUN_RELEASED, .sets = RUN_EXITING },
};

uint32_t spile_run_state SPILE_READ_MOSTLY;

/* Returns NULL if the state does not allow the event. */
static const struct transition *find_transition(uint32_t state, enum run_event event)
{
	for (uint32_t i = 0; i < sizeof(transitions) / sizeof(*transitions); i++) {
		const struct transition *row = &transitions[i];

		if (row->event == event && row->from & IN(state & RUN_PHASE_MASK) &&
		    (state & (row->needs | row->unless)) == row->needs)
			return row;
	}
	return NULL;
}

static uint32_t next_state(uint32_t state, const struct transition *row)
{
	const uint32_t phase = row->to == SAME ? state & RUN_PHASE_MASK : (uint32_t)row->to;
	const uint32_t flags = (state | row->sets) & ~(row->clears | RUN_PHASE_MASK |
						       RUN_PROBES_ENABLED | RUN_ADMITS_ALL);

	if (phase != RUN_TRACING || flags & RUN_EXITING)
		return phase | flags;
	return phase | flags | RUN_PROBES_ENABLED | (flags & RUN_NARROWED ? 0 : RUN_ADMITS_ALL);
}

/* Every CPU reads the word at every hit, so it is written only if it changes. */
bool spile_run_apply(enum run_event event)
{
	uint32_t state = __atomic_load_n(&spile_run_state, __ATOMIC_ACQUIRE);

	for (const struct transition *row; (row = find_transition(state, event));) {
		const uint32_t next = next_state(state, row);

		if (next == state ||
		    __atomic_compare_exchange_n(&spile_run_state, &state, next, false,
						__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}
