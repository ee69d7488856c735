/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hits that take long. long_hit.c has the model. */
#pragma once

#include "runtime/kernel/script.h"

/* Does nothing for a script that has no such hit. The second may come without the first. */
int spile_long_hits_create(void);
void spile_long_hits_destroy(void);

/* Called as a hit ends, if it has SPILE_PENDING_LONG. */
void spile_long_hit_finish(struct spile_context *c);

/* Raises the error at once if this much more work, which cannot be broken off, is too much. */
bool spile_admit_work(struct spile_context *c, u64 work);
/* What one call may spend on work whose amount a traced process chooses. The call must then give
 * what it has, so that no process can make a hit fail. */
u64 spile_work_for_one_call(struct spile_context *c);

/* Whether one is in progress, on any CPU. */
bool spile_long_hit_holds_locks(void);
bool spile_can_pause(struct spile_context *c);
/* Pauses once, for a hit that holds no lock. Returns false if it has waited long enough. */
bool spile_pause_to_wait(struct spile_context *c);
