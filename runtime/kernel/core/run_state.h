/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state of the run: one phase and some flags, in one word. run_state.c has the model and the
 * table of transitions. Everything here is freestanding, and is safe in any context, an NMI too.
 */
#pragma once

#include "runtime/common/types.h"

/* A run passes through these in order. It may skip some, and never goes back. */
enum run_phase {
	RUN_LOADED,
	RUN_PREPARING, /* memory is being allocated; a run stays here if that fails */
	RUN_PREPARED, /* spile-run may set globals, files and triggers */
	RUN_ARMING, /* probes are being registered; a run stays here if that fails */
	RUN_ARMED, /* the probes fire, but no handler runs */
	RUN_BEGINNING, /* the begin probes are running */
	RUN_WAITING, /* for the start trigger; only triggers and the probes that run early fire */
	RUN_STARTING, /* the trigger.start probes are running */
	RUN_TRACING, /* between the start trigger and the stop trigger */
	RUN_STOPPED, /* the stop trigger has fired; the trigger.stop probes may be running */
	RUN_ENDING, /* the probes are being removed, and then the end probes run */
	RUN_ENDED, /* spile-run may read the totals */
	RUN_RELEASED, /* the control file has been closed */
	RUN_PHASES
};

enum run_flag {
	RUN_PHASE_MASK = 0xf,
	/* Event handlers run. Set exactly when the phase is RUN_TRACING and RUN_EXITING is not. */
	RUN_PROBES_ENABLED = 1 << 4,
	RUN_EXITING = 1 << 5, /* the script, an error or spile-run has asked for the end */
	RUN_FAILED = 1 << 6, /* an error is ending the run, and has not been set aside */
	RUN_HAS_BEGUN = 1 << 7, /* the begin probes had their turn, so the end probes get theirs */
	RUN_HAS_STARTED = 1 << 8, /* the start trigger fired, and its probes have run */
	RUN_KEEPS_RESULTS = 1 << 9, /* the script wants its report even after a failure */
	RUN_PARTIAL = 1 << 10, /* a failure was set aside for that report */
	RUN_HAS_STOPPED = 1 << 11, /* the trigger.stop probes have been given their turn */
	RUN_NARROWED = 1 << 12, /* to a cgroup */
	/* A hit needs no further test. Set exactly when RUN_PROBES_ENABLED is and RUN_NARROWED is
	 * not. */
	RUN_ADMITS_ALL = 1 << 13,
};

enum run_event {
	/* The steps of the control calls, which come one at a time. */
	RUN_ON_PREPARE,
	RUN_ON_PREPARED,
	RUN_ON_NARROW,
	RUN_ON_ARM,
	RUN_ON_ARMED,
	RUN_ON_BEGIN,
	RUN_ON_BEGUN,
	RUN_ON_END,
	RUN_ON_DISARM,
	RUN_ON_LATE_STOP, /* the probes are out, and a run that started has not yet stopped */
	RUN_ON_REPORT, /* an end probe is about to run */
	RUN_ON_ENDED,
	RUN_ON_RELEASE,
	/* From triggers and handlers, on any CPU at any time. */
	RUN_ON_START,
	RUN_ON_STARTED,
	RUN_ON_STOP,
	RUN_ON_EXIT,
	RUN_ON_FAILURE,
	RUN_ON_KEEP_RESULTS,
	RUN_EVENTS
};

/* Only spile_run_apply() writes this word. */
extern uint32_t spile_run_state;

/*
 * Changes the state as the table says, in one atomic step. Returns false, and changes nothing, if
 * the table has no transition for the event in the current state.
 */
bool spile_run_apply(enum run_event event);

/* The caller also sees all that was written before the transition that led to this phase. */
static inline enum run_phase spile_run_phase(void)
{
	return __atomic_load_n(&spile_run_state, __ATOMIC_ACQUIRE) & RUN_PHASE_MASK;
}

/* Whether any of the flags is set. Every hit calls this, so it orders nothing. */
static inline __attribute__((always_inline)) bool spile_run_is(uint32_t flags)
{
	return __atomic_load_n(&spile_run_state, __ATOMIC_RELAXED) & flags;
}
