/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hits that take long. long_hit.c has the model. */
#pragma once

#include "runtime/kernel/containers/platform.h" /* declares the calls that locks and sorts make */
#include "runtime/kernel/script.h"

/* Allocates the CPU's room for a paused hit, if the script needs it. Returns 0 or -ENOMEM. */
int spile_long_hits_add_cpu(struct spile_context *c);
/* Waits until that room can be freed. */
void spile_long_hits_remove_cpu(struct spile_context *c);

/* Called as a hit ends, if it has SPILE_PENDING_LONG. */
void spile_long_hit_finish(struct spile_context *c);

/*
 * How much one call may spend on work whose amount a traced process chooses. Past that, the call
 * must give the result that it has so far, so that no process can make a hit fail.
 */
u64 spile_work_for_one_call(struct spile_context *c);
