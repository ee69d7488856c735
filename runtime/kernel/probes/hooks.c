// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/hooks.h"

#include <linux/string.h>
#include <linux/tracepoint.h>

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->attached_to = tracepoint;
}

int spile_hook_attach(struct hook *hook)
{
	int result = -ENOENT;

	for_each_kernel_tracepoint(match_name, hook);
	if (hook->attached_to)
		result = tracepoint_probe_register(hook->attached_to, hook->callback, hook->data);
	if (result)
		hook->attached_to = NULL;
	return result;
}

void spile_hooks_detach(struct hook *hooks, u32 count)
{
	bool detached = false;

	while (count--) {
		if (hooks[count].attached_to) {
			tracepoint_probe_unregister(hooks[count].attached_to, hooks[count].callback,
						    hooks[count].data);
			hooks[count].attached_to = NULL;
			detached = true;
		}
	}
	if (detached)
		tracepoint_synchronize_unregister();
}
