/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Watches for the kernel's events that are the run's triggers, and fires the gate. */
#pragma once

/* Hooks only the events that the two triggers name. Returns 0 or a negative errno. */
int spile_triggers_watch(void);
/* Returns once no hook is running. It may be called again, or after no watch or a failed one. */
void spile_triggers_unwatch(void);
