/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Arms many kprobes on functions' entries at once.
 *
 * Enabling a kprobe patches the kernel's text and waits for every CPU, so a wildcard over thousands
 * of functions would take very long. ftrace patches all the functions of one ftrace_ops in one
 * pass. So each kprobe is registered but left disabled, which keeps the kernel's checks of what may
 * be probed. One ftrace_ops then covers all their addresses, and its callback looks the address up
 * in a hash table and calls the kprobes' handlers, as the kernel's own kprobe_ftrace_handler()
 * would.
 *
 * The invariants:
 *
 * - Only a kprobe that the kernel would itself have put on an ftrace site goes in a batch.
 * - The hash table is complete before the ftrace_ops is registered and never changes, so the
 *   callback takes no lock.
 * - A batch is disarmed before any of its kprobes is unregistered. A batch's kprobes are all in one
 *   module, or all in the kernel, so they come and go together.
 * - A hit inside another kprobe or inside a handler is skipped, and counted in the kprobe's
 *   nmissed. The exception is a hit in an interrupt that lands in one of the run's own kprobes.
 */
#pragma once

#include <linux/kprobes.h>

struct entry_batch;

/*
 * The address of the kernel's per-CPU current_kprobe, which is not exported. If the translator
 * could not find it, this is NULL and no kprobe is batched.
 */
extern struct kprobe *__percpu *spile_current_kprobe;

/* Names the memory that holds all the run's kprobes, in a batch or not. It precedes any arming. */
void spile_batch_set_own_kprobes(const void *start, const void *end);
/* Whether a registered kprobe can go in a batch. */
bool spile_can_batch(const struct kprobe *kprobe, bool on_return);
/*
 * Arms registered, disabled kprobes. Those at one address run in the order given. A kprobe whose
 * pre_handler is not `plain_handler` is taken for a kretprobe's. Returns an ERR_PTR on failure.
 */
struct entry_batch *spile_batch_arm(struct kprobe *const *kprobes, u32 count,
				    kprobe_pre_handler_t plain_handler);
/* Frees the batch, which may be NULL, once none of its handlers is running. */
void spile_batch_disarm(struct entry_batch *batch);
