/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of one run. The first group of calls is made by the control file, one at a time. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/mutex.h>

int spile_session_prepare(struct spile_prepare *request);
int spile_session_set_global(const struct spile_set_global *request);
int spile_session_set_file(const struct spile_set_file *request);
int spile_session_set_trigger(const struct spile_set_trigger *request);
int spile_session_arm(void);
int spile_session_begin(void);
int spile_session_end(void);
int spile_session_totals(struct spile_totals *totals);
int spile_session_times(struct spile_probe_times *times);
int spile_session_losses(struct spile_trouble *request);
/* From any stage: removes the probes and frees everything, and runs no handler. */
void spile_session_release(void);
void spile_session_unload(void);
long spile_session_call_facility(unsigned int call, void __user *argument);

/* Held while probes are armed and removed, and while anchors change. The call needs it. */
extern struct mutex spile_arming_mutex;
void spile_session_follow_anchors(bool is_early);

/* Has the providers start their triggers, or all their other probes. */
void spile_session_start_groups(bool triggers);

/* Safe in any context. */
void spile_session_count_error(struct spile_context *c);
/* Reports the context's error, which no allowance covers. */
void spile_session_end_with_error(struct spile_context *c);
void spile_session_count_skip(struct spile_context *c, enum spile_skip_cause cause);
bool spile_session_is_stopping(void);
bool spile_session_has_failed(void);
/* Whether the script wants its report even after a failure, and has started to record. */
bool spile_session_keeps_results(void);

/* Whether the next of the probes that end the run may run. Only once the others are out. */
bool spile_session_may_report(void);
