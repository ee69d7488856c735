/*
 * Kprobes on functions' entries, armed together. The kernel patches its code once for each kprobe,
 * and waits for every CPU each time, but it patches all of one ftrace user's functions at once. So
 * these stay disabled, and ftrace calls their handlers.
 */
#pragma once

#include <linux/kprobes.h>

struct entry_batch;

/* Whether a registered kprobe can go in a batch. */
bool spile_can_batch(const struct kprobe *kprobe, bool on_return);
/* Those at one address run in the order given. Returns an ERR_PTR if it fails. */
struct entry_batch *spile_batch_arm(struct kprobe *const *kprobes, u32 count);
/* Returns once none of its handlers is running. It takes NULL. */
void spile_batch_disarm(struct entry_batch *batch);
