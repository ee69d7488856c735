/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the uses of globals that make CPUs wait for each other, and puts their causes in words. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* One reason for which hits can wait at a global. */
struct wait_cause {
	const struct variable *global;
	bool is_at_stripe; /* and not at the global's own lock */
	bool deserves_note; /* it is worth telling before any hit has waited */
	struct location at;
	const char *message, *hint;
};

typedef LIST(struct wait_cause) wait_cause_list;

/*
 * Returns the use that is most to blame for each global's lock and for its stripes, and then each
 * rare handler that holds a lock against the others. It needs plan_locks().
 */
wait_cause_list find_wait_causes(struct arena *arena, const struct program *program);

/* Reports a note for each cause that deserves one. A global has at most one such. */
void explain_contention(struct compilation *compilation, const struct program *program);
