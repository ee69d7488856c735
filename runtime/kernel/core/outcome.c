// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/outcome.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/run_state.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/atomic.h>

static atomic64_t errors, skips, skips_toward_limit;

void spile_exit(struct spile_context *c)
{
	spile_run_apply(RUN_ON_EXIT);
	spile_transport_announce_stop();
}

void spile_abort(struct spile_context *c)
{
	spile_exit(c);
	c->pending |= SPILE_PENDING_UNCATCHABLE;
}

static void exit_for_failure(void)
{
	spile_run_apply(RUN_ON_FAILURE);
	spile_transport_note_failure();
	spile_transport_announce_stop();
}

void spile_count_error(struct spile_context *c)
{
	bool room_for_more;

	if (spile_script.suppresses_errors) {
		handler_state_of(c)->suppressed_errors++;
		return;
	}
	/* No error is ever dropped: the one that takes the last room kept for them ends the run. */
	room_for_more = spile_ring_write_error(c);
	if (atomic64_inc_return(&errors) > spile_script.most_errors || !room_for_more)
		exit_for_failure();
}

void spile_fail_run(struct spile_context *c)
{
	spile_ring_write_error(c);
	atomic64_inc(&errors);
	exit_for_failure();
}

void spile_count_skip(struct spile_context *c, bool is_excused)
{
	atomic64_inc(&skips);
	if (is_excused || atomic64_inc_return(&skips_toward_limit) != spile_script.most_skipped + 1)
		return;
	spile_fail(c, "MAXSKIPPED exceeded");
	spile_advise(c, "%llu probe hits may be skipped: raise that with -DMAXSKIPPED=N",
		     spile_script.most_skipped);
	spile_fail_run(c);
	c->pending &= ~SPILE_PENDING_ERROR;
}

void spile_outcome_add_totals(struct spile_totals *totals)
{
	totals->errors += atomic64_read(&errors);
	totals->skipped[SPILE_SKIPPED_LOCKED] += atomic64_read(&skips);
}

void spile_keep_partial_results(struct spile_context *c)
{
	spile_run_apply(RUN_ON_KEEP_RESULTS);
}

int64_t spile_results_are_partial(struct spile_context *c)
{
	return spile_run_is(RUN_PARTIAL | RUN_FAILED);
}
