/* The interface to return probes. */
#pragma once

#include "kernel_features.h"

#include <linux/kprobes.h>

/* NULL if the probe was taken out while the call ran. */
static inline struct kretprobe *compat_kretprobe_of(struct kretprobe_instance *call)
{
#ifdef SPILE_HAS_get_kretprobe
	return get_kretprobe(call);
#else
	return call->rp;
#endif
}
