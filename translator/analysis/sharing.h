/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses how CPUs share each global, and so which locks each use of it needs. */
#pragma once

#include "translator/analysis/lock_plan.h"
#include "translator/elab/program.h"

/* Sets `is_changed`, `needs_lock`, `is_summed` and `walk` in each global's sharing. */
void find_conflicts(struct program *program);

/*
 * Chooses the arrays to stripe, and sets their `stripe_columns`. Each list has the needs from one
 * lock point of a frequent handler.
 */
void choose_striped_arrays(const need_list *lists, uint32_t count);

/* The mode in which a need must have its global's own lock. */
enum spile_lock_mode need_lock_mode(const struct need *need);
/* The mode in which a need must have its key's stripe, or SPILE_LOCK_NONE if it uses none. */
enum spile_lock_mode need_stripe_mode(const struct need *need);
/* Whether the need's stripe is chosen by a key that no other CPU has at the same time. */
bool need_is_private(const struct need *need);
/* Whether the need shuts out hits on other CPUs that could otherwise run beside it. */
bool need_can_keep_others_waiting(const struct need *need);
