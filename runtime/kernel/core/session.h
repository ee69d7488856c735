/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of one run, as the control file drives it. runtime/common/control.h has the calls. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/compiler.h>

/* The control calls. They come one at a time, may sleep, and return 0 or a negative errno. */
int spile_session_prepare(struct spile_prepare *request);
int spile_session_set_global(const struct spile_set_global *request);
int spile_session_set_file(const struct spile_set_file *request);
int spile_session_set_trigger(const struct spile_set_trigger *request);
int spile_session_arm(void);
int spile_session_begin(void);
int spile_session_end(void);
int spile_session_totals(struct spile_totals *totals);
int spile_session_cpu_losses(struct spile_cpu_losses *losses);
int spile_session_times(struct spile_probe_times *times);
int spile_session_waits(struct spile_waits *waits);
int spile_session_losses(struct spile_probe_losses *request);

/* Passes a call to the facility that knows it. This may run beside the calls above. */
long spile_session_call_facility(unsigned int call, void __user *argument);

/* Removes the probes and frees everything, from any phase. No end probe runs. */
void spile_session_release(void);
/* Called from the module's exit, to wait for work that outlived the release. */
void spile_session_unload(void);
