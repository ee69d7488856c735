/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Narrows a run to one cgroup and those below it. narrowing.c has the model. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/sched.h>

/* Takes the descriptor of the cgroup's folder. Returns 0 or a negative errno. */
int spile_narrowing_set(int descriptor);
void spile_narrowing_release(void);
void spile_narrowing_read_outcome(struct spile_narrowing_outcome *outcome);

/* Whether the hit that is under way on this CPU may run, in a run that is narrowed. */
__cold bool spile_narrowing_admits_hit(const struct spile_probe *probe);
/* Whether a probe may run for a task that need not be the current one, in any run. */
bool spile_narrowing_admits_task(const struct spile_probe *probe, struct task_struct *task);
