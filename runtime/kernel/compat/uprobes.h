/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interface to uprobes. */
#pragma once

#include "kernel_features.h"

#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/uprobes.h>

/* The slab that the kernel takes for each struct uprobe, whose definition is private. */
#define COMPAT_UPROBE_BYTES 512

struct compat_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
};

/* The parameters of a uprobe's handler that follow the consumer. */
#ifdef SPILE_HAS_uprobe_session_data
#define COMPAT_UPROBE_LAST_PARAMETERS(regs) struct pt_regs *regs, __u64 *session_data
#else
#define COMPAT_UPROBE_LAST_PARAMETERS(regs) struct pt_regs *regs
#endif

/* The handler of a uprobe that is there only for its filter. */
static inline int compat_uprobe_ignore(struct uprobe_consumer *consumer,
				       COMPAT_UPROBE_LAST_PARAMETERS(regs))
{
	return 0;
}

/*
 * Kernel commit 04b01625da13 split the removal, in the series that brought handles and new filters.
 */
#ifdef SPILE_EXPORTS_uprobe_unregister_nosync

#define COMPAT_UPROBE_FILTER(name, decide)                                           \
	static bool name(struct uprobe_consumer *consumer, struct mm_struct *memory) \
	{                                                                            \
		return decide(consumer, memory);                                     \
	}

static inline int compat_uprobe_register(struct compat_uprobe *probe, loff_t semaphore)
{
	probe->handle = uprobe_register(probe->inode, probe->offset, semaphore, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
}

static inline void compat_uprobe_unregister(struct compat_uprobe *probe)
{
	uprobe_unregister_nosync(probe->handle, &probe->consumer);
}

static inline void compat_uprobes_synchronize(void)
{
	uprobe_unregister_sync();
}

#else

#define COMPAT_UPROBE_FILTER(name, decide)                                              \
	static bool name(struct uprobe_consumer *consumer, enum uprobe_filter_ctx when, \
			 struct mm_struct *memory)                                      \
	{                                                                               \
		return decide(consumer, memory);                                        \
	}

static inline int compat_uprobe_register(struct compat_uprobe *probe, loff_t semaphore)
{
	return uprobe_register_refctr(probe->inode, probe->offset, semaphore, &probe->consumer);
}

static inline void compat_uprobe_unregister(struct compat_uprobe *probe)
{
	uprobe_unregister(probe->inode, probe->offset, &probe->consumer);
}

static inline void compat_uprobes_synchronize(void)
{
}

#endif

/*
 * Returns a task that uses the address space, or NULL if the kernel keeps none. Needs the RCU lock.
 */
static inline struct task_struct *compat_memory_owner(const struct mm_struct *memory)
{
	if (memory == current->mm)
		return current;
#ifdef CONFIG_MEMCG
	return rcu_dereference(memory->owner);
#else
	return NULL;
#endif
}
