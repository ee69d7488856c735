/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Kprobes on functions' entries, armed together. The kernel patches its code once for each kprobe,
 * and waits for every CPU each time, but it patches all of one ftrace user's functions at once. So
 * these stay disabled, and ftrace calls their handlers.
 */
#pragma once

#include <linux/kprobes.h>

struct entry_batch;

/* The kernel's variable that holds the kprobe whose handler a CPU is in. Without it, NULL, there
 * are no batches. */
extern struct kprobe *__percpu *spile_current_kprobe;

/* Whether a registered kprobe can go in a batch. */
bool spile_can_batch(const struct kprobe *kprobe, bool on_return);
/* Those at one address run in the order given. One whose handler is not `plain_handler` belongs to
 * a return probe. Returns an ERR_PTR if it fails. */
struct entry_batch *spile_batch_arm(struct kprobe *const *kprobes, u32 count,
				    kprobe_pre_handler_t plain_handler);
/* Returns once none of its handlers is running. It takes NULL. */
void spile_batch_disarm(struct entry_batch *batch);
