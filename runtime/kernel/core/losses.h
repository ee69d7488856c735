/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What went wrong for each probe, for spile-run to report by name. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

int spile_losses_create(void);
void spile_losses_destroy(void);
int spile_losses_find(struct spile_trouble *request);

/* Safe in any context. */
void spile_count_misses(const struct spile_probe *probe, enum spile_miss_cause cause, u64 count);
/* Takes the result of arming a probe. Returns it if it must end the run, and otherwise 0. */
int spile_note_arming(const struct spile_probe *probe, int result);
/* The same, if the address is in a module that is loaded, but is not the build that the script was
 * made for. */
int spile_note_other_build(const struct spile_probe *probe, struct spile_address address);
