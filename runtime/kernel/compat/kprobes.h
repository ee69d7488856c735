/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's interface to kretprobes. */
#pragma once

#include "arch_calls.h"
#include "kernel_features.h"

#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

/* Returns the call's kretprobe, or NULL if that was unregistered while the call ran. */
static inline struct kretprobe *compat_kretprobe_of(struct kretprobe_instance *call)
{
#ifdef SPILE_HAS_get_kretprobe
	return get_kretprobe(call);
#else
	return call->rp;
#endif
}

/*
 * From kernel commit 4bbd93455659, kretprobe instances are kept in an objpool. An NMI corrupts that
 * if it gives one back while its CPU is doing the same.
 */
#ifdef OBJPOOL_NR_OBJECT_MAX
#define COMPAT_RETURN_PROBES_SURVIVE_NMI false
#else
#define COMPAT_RETURN_PROBES_SURVIVE_NMI true
#endif

/*
 * Older kernels add to a kprobe's nmissed for each fault in its handler, such as a read of a page
 * that is not in memory. They then call `handler`, which must return 0. Registering a kretprobe
 * clears the handler, so this comes after that.
 */
#ifdef SPILE_HAS_kprobe_fault_handler
#define COMPAT_FAULTS_COUNT_AS_MISSES true
#define compat_watch_faults(kprobe, handler) WRITE_ONCE((kprobe)->fault_handler, handler)
#else
#define COMPAT_FAULTS_COUNT_AS_MISSES false
#define compat_watch_faults(kprobe, handler) ((void)(handler))
#endif

/*
 * Returns the bytes that the kernel allocates for a kretprobe. In an objpool, each possible CPU has
 * pages of its own, with a share of the instances and room to list them all.
 */
static inline u64 compat_kretprobe_memory(u32 slots, u32 data_size)
{
	const u64 call = sizeof(struct kretprobe_instance) + data_size;
#ifdef OBJPOOL_NR_OBJECT_MAX
	const u32 cpus = num_possible_cpus();
	const u64 share = sizeof(struct objpool_slot) + roundup_pow_of_two(slots) * sizeof(void *) +
			  DIV_ROUND_UP(slots, cpus) * call;

	return cpus * (PAGE_ALIGN(share) + sizeof(struct vm_struct) + sizeof(struct vmap_area));
#else
	return slots * roundup_pow_of_two(call);
#endif
}

/*
 * Returns the address that the call returns to, in a kretprobe's handler. Older kernels leave the
 * trampoline's address in the registers.
 */
static inline unsigned long compat_return_address(const struct kretprobe_instance *call,
						  const struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return arch_pc(regs);
#else
	return (unsigned long)call->ret_addr;
#endif
}
