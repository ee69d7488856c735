/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's tracepoints that the runtime uses for itself, by name. */
#pragma once

#include <linux/types.h>

struct hook {
	const char *name;
	void *callback;
	struct tracepoint *attached_to;
	void *data; /* the callback's first argument */
};

int spile_hook_attach(struct hook *hook);
/* Passes over those that are not attached. Returns once no callback of any of them is running. */
void spile_hooks_detach(struct hook *hooks, u32 count);
