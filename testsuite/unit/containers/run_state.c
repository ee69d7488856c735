// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of a run's transitions. Cases write the state directly, to start from any they like. */
#include "runtime/kernel/core/run_state.h"
#include "testsuite/unit/containers/check.h"

#include <glib.h>
#include <pthread.h>

enum {
	STATES = 2 * RUN_ADMITS_ALL,
	DERIVED = RUN_PROBES_ENABLED | RUN_ADMITS_ALL,
	REFUSED = -1,
	RACERS = 4,
	ROUNDS = 500,
};

static uint32_t phase_of(uint32_t state)
{
	return state & RUN_PHASE_MASK;
}

/* Sets or clears the derived flags to agree with the rest. */
static uint32_t settled(uint32_t state)
{
	const bool enabled = phase_of(state) == RUN_TRACING && !(state & RUN_EXITING);

	return (state & ~DERIVED) | (enabled ? RUN_PROBES_ENABLED : 0) |
	       (enabled && !(state & RUN_NARROWED) ? RUN_ADMITS_ALL : 0);
}

static int64_t step(uint32_t state, enum run_phase from, enum run_phase to)
{
	return phase_of(state) == from ? (int64_t)(state - from + to) : REFUSED;
}

/* The rules, written without the table. */
static int64_t expected_after(uint32_t state, enum run_event event)
{
	const uint32_t phase = phase_of(state);
	const bool can_end = phase >= RUN_PREPARED && phase < RUN_ENDING;

	switch (event) {
	case RUN_ON_PREPARE:
		return step(state, RUN_LOADED, RUN_PREPARING);
	case RUN_ON_PREPARED:
		return step(state, RUN_PREPARING, RUN_PREPARED);
	case RUN_ON_NARROW:
		return state & RUN_NARROWED ?
			       REFUSED :
			       step(state | RUN_NARROWED, RUN_PREPARED, RUN_PREPARED);
	case RUN_ON_ARM:
		return step(state, RUN_PREPARED, RUN_ARMING);
	case RUN_ON_ARMED:
		return step(state, RUN_ARMING, RUN_ARMED);
	case RUN_ON_BEGIN:
		return step(state | RUN_HAS_BEGUN, RUN_ARMED, RUN_BEGINNING);
	case RUN_ON_BEGUN:
		return step(state, RUN_BEGINNING, RUN_WAITING);
	case RUN_ON_START:
		return state & RUN_EXITING ? REFUSED : step(state, RUN_WAITING, RUN_STARTING);
	case RUN_ON_STARTED:
		return phase == RUN_ENDING ?
			       state | RUN_HAS_STARTED :
			       step(state | RUN_HAS_STARTED, RUN_STARTING, RUN_TRACING);
	case RUN_ON_STOP:
		return step(state | RUN_HAS_STOPPED, RUN_TRACING, RUN_STOPPED);
	case RUN_ON_LATE_STOP:
		return state & RUN_HAS_STARTED && !(state & RUN_HAS_STOPPED) ?
			       step(state | RUN_HAS_STOPPED, RUN_ENDING, RUN_ENDING) :
			       REFUSED;
	case RUN_ON_EXIT:
		return state | RUN_EXITING;
	case RUN_ON_FAILURE:
		return state | RUN_EXITING | RUN_FAILED;
	case RUN_ON_KEEP_RESULTS:
		return state | RUN_KEEPS_RESULTS;
	case RUN_ON_END:
		return can_end ? step(state | RUN_EXITING, phase, phase) : REFUSED;
	case RUN_ON_DISARM:
		return can_end && state & RUN_EXITING ? step(state, phase, RUN_ENDING) : REFUSED;
	case RUN_ON_REPORT:
		if (state & RUN_FAILED && state & RUN_KEEPS_RESULTS && state & RUN_HAS_STARTED)
			state = (state & ~RUN_FAILED) | RUN_PARTIAL;
		return state & RUN_FAILED ? REFUSED : step(state, RUN_ENDING, RUN_ENDING);
	case RUN_ON_ENDED:
		return step(state, RUN_ENDING, RUN_ENDED);
	case RUN_ON_RELEASE:
		return step(state | RUN_EXITING, phase, RUN_RELEASED);
	case RUN_EVENTS:
		break;
	}
	return REFUSED;
}

static bool is_a_state(uint32_t word)
{
	return phase_of(word) < RUN_PHASES && word == settled(word);
}

CASE(every_event_in_every_state_follows_the_rules)
{
	for (uint32_t state = 0; state < STATES; state++) {
		for (uint32_t event = 0; is_a_state(state) && event <= RUN_EVENTS; event++) {
			const int64_t expected = expected_after(state, event);

			describe("event %u in state %#x", event, state);
			spile_run_state = state;
			check("accepted", spile_run_apply(event), expected != REFUSED);
			check("next state", spile_run_state,
			      expected == REFUSED ? state : settled(expected));
		}
	}
}

static void explore(uint32_t state, bool *reached)
{
	if (reached[state])
		return;
	reached[state] = true;
	for (uint32_t event = 0; event < RUN_EVENTS; event++) {
		describe("event %u in state %#x", event, state);
		spile_run_state = state;
		spile_run_apply(event);
		check("the phase went back", spile_run_phase() < phase_of(state), false);
		check("flags cleared, other than the failure",
		      state & ~spile_run_state & ~(RUN_PHASE_MASK | DERIVED | RUN_FAILED), 0);
		check("failed without exiting",
		      spile_run_is(RUN_FAILED) && !spile_run_is(RUN_EXITING), false);
		check("handlers are on outside the start and the exit",
		      spile_run_is(RUN_PROBES_ENABLED) &&
			      (spile_run_is(RUN_EXITING) || !spile_run_is(RUN_HAS_STARTED)),
		      false);
		explore(spile_run_state, reached);
	}
}

CASE(invariants_hold_in_every_state_that_can_be_reached)
{
	static bool reached[STATES];
	uint32_t phases = 0;

	explore(spile_run_state, reached);
	for (uint32_t state = 0; state < STATES; state++)
		phases |= (uint32_t)reached[state] << phase_of(state);
	check("the set of phases reached", phases, (1 << RUN_PHASES) - 1);
}

/* The trigger.start probes end on another CPU before, between or after the steps of the END call.
 */
CASE(start_that_races_with_the_end_gets_one_stop)
{
	static const enum run_event ending[] = { RUN_ON_END, RUN_ON_STOP, RUN_ON_DISARM,
						 RUN_ON_LATE_STOP };

	for (uint32_t before = 0; before < G_N_ELEMENTS(ending); before++) {
		uint32_t accepted_stops = 0;

		describe("the start ends before step %u", before);
		spile_run_state = RUN_STARTING;
		for (uint32_t i = 0; i < G_N_ELEMENTS(ending); i++) {
			if (i == before)
				spile_run_apply(RUN_ON_STARTED);
			accepted_stops +=
				spile_run_apply(ending[i]) &&
				(ending[i] == RUN_ON_STOP || ending[i] == RUN_ON_LATE_STOP);
		}
		check("stops", accepted_stops, 1);
	}
}

static enum run_event interrupting_event;
static bool was_interrupted;

static void interrupt(void)
{
	was_interrupted = true;
	spile_run_apply(interrupting_event);
}

/* The interruption comes after the first event has read the state, and before it has written it. */
CASE(event_that_is_interrupted_counts_as_coming_second)
{
	for (uint32_t pair = 0; pair < RUN_PHASES * RUN_EVENTS * RUN_EVENTS; pair++) {
		const uint32_t state = settled(pair % RUN_PHASES);
		const enum run_event event = pair / RUN_PHASES % RUN_EVENTS;
		const int64_t alone = expected_after(state, event);

		if (alone == REFUSED)
			continue;
		interrupting_event = pair / RUN_PHASES / RUN_EVENTS;
		describe("event %u interrupted by %u in state %#x", event, interrupting_event,
			 state);
		spile_run_state = state;
		was_interrupted = false;
		interrupt_next_write(interrupt);

		const bool accepted = spile_run_apply(event);
		const uint32_t outcome = spile_run_state;

		interrupt_next_write(NULL);
		check("the word is written only if it changes", was_interrupted, alone != state);
		spile_run_state = state;
		if (was_interrupted)
			spile_run_apply(interrupting_event);
		check("accepted", accepted, spile_run_apply(event));
		check("next state", outcome, spile_run_state);
	}
}

static pthread_barrier_t barrier;
static uint32_t starts, stops;
static uint32_t started_in_round; /* stands for what the trigger.start probes write */

static void check_round(uint32_t round)
{
	const bool has_failed = round % 2;

	check("starts", starts, spile_run_is(RUN_HAS_STARTED));
	check("stops", stops, starts);
	check("the run started or failed", starts || has_failed, true);
	check("state", spile_run_state,
	      (starts ? RUN_STOPPED | RUN_HAS_STARTED | RUN_HAS_STOPPED : RUN_WAITING) |
		      RUN_KEEPS_RESULTS | (has_failed ? RUN_EXITING | RUN_FAILED : 0));
	starts = stops = 0;
	spile_run_state = RUN_WAITING;
}

static void race_for_the_gate(uint32_t racer)
{
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		pthread_barrier_wait(&barrier);
		if (!random_below(2))
			interrupt_next_write(nap);
		if (racer == 0)
			spile_run_apply(RUN_ON_KEEP_RESULTS);
		if (racer == 1 && round % 2)
			spile_run_apply(RUN_ON_FAILURE);
		if (spile_run_apply(RUN_ON_START)) {
			count_one(&starts);
			started_in_round = round;
			spile_run_apply(RUN_ON_STARTED);
			nap();
		}
		if (spile_run_apply(RUN_ON_STOP)) {
			count_one(&stops);
			check("the stop sees what the start wrote", started_in_round, round);
		}
		pthread_barrier_wait(&barrier);
		if (racer == 0)
			check_round(round);
	}
}

CASE(one_of_the_racing_threads_wins_each_transition)
{
	spile_run_state = RUN_WAITING;
	pthread_barrier_init(&barrier, NULL, RACERS);
	run_threads(RACERS, race_for_the_gate);
}
