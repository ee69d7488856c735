/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each probe lost: the hits that it missed, or all of them if it could not be armed. spile-run
 * asks for these after the run, and reports them by the probe's name.
 */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

/* Returns 0 or -ENOMEM. */
int spile_losses_create(void);
void spile_losses_destroy(void);
/* Fills in the first probe from `request->probe` on that lost anything, or returns -ENOENT. */
int spile_losses_find(struct spile_probe_losses *request);

/* Safe in any context. */
void spile_count_misses(const struct spile_probe *probe, enum spile_miss_cause cause, u64 count);
/* Safe in any context. An earlier failure or trouble of the probe is kept. */
void spile_note_trouble(const struct spile_probe *probe, enum spile_trouble trouble);
/* Notes the result of arming a probe. Returns that result, or 0 if the probe is optional. */
int spile_note_arming(const struct spile_probe *probe, int result);
/*
 * Notes and returns -ELIBBAD if the address is in a module that is loaded, but is not the build
 * that the script was made for. Otherwise it returns 0.
 */
int spile_note_other_build(const struct spile_probe *probe, struct spile_address address);
