/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a run turns out: its counts of errors and of skipped hits, and the exit or the failure that
 * they or the script bring about. Everything here is safe in any context.
 */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

/* Reports the context's error, and fails the run if that is more than MAXERRORS allows. */
void spile_count_error(struct spile_context *c);
/* Reports the context's error and fails the run, whatever MAXERRORS allows. */
void spile_fail_run(struct spile_context *c);
/* Counts a hit that did not get its locks. Unless `is_excused`, it counts toward MAXSKIPPED. */
void spile_count_skip(struct spile_context *c, bool is_excused);

void spile_outcome_add_totals(struct spile_totals *totals);
