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

/* In a return's handler. Older kernels give it the trampoline's address in the registers. */
static inline unsigned long compat_return_address(const struct kretprobe_instance *call,
						  const struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return regs->ip;
#else
	return (unsigned long)call->ret_addr;
#endif
}
