/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls the providers' hooks for each of the script's groups of probes. All of these may sleep. */
#pragma once

#include "runtime/kernel/core/provider.h"

#include <linux/mutex.h>

/* Held while probes are armed, started or removed, and while a module's anchors change. */
extern struct mutex spile_arming_mutex;

/* Arms every group, or none if one fails. Returns 0 or a negative errno. */
int spile_groups_arm(void);
/* Starts the probes that are triggers, or else all the others. Does nothing once the run exits. */
void spile_groups_start(bool triggers);
/* Returns once no handler of any group is running. It may be called again, or without arming. */
void spile_groups_disarm(void);

/* Runs the sleepable probes of that phase, such as begin. */
void spile_groups_enter_phase(enum session_phase phase);

/*
 * Has the armed groups follow a module that came or went. The caller holds spile_arming_mutex.
 * `is_early` says that the kernel's own notifiers have yet to see the module go.
 */
void spile_groups_follow_anchors(bool is_early);
