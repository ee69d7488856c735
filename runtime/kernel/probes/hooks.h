/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Attaches the runtime's own callbacks to the kernel's tracepoints, by name. */
#pragma once

#include <linux/types.h>

struct hook {
	const char *name;
	void *callback;
	struct tracepoint *attached_to; /* or NULL */
	void *data; /* the callback's first argument */
};

/* Returns 0, or a negative errno: -ENOENT if the kernel has no such tracepoint. */
int spile_hook_attach(struct hook *hook);
/*
 * Detaches those of the hooks that are attached, and returns once none of their callbacks is
 * running.
 */
void spile_hooks_detach(struct hook *hooks, u32 count);
