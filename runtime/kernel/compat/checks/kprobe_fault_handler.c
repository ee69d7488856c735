// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Until Linux 5.14, the kernel counted a fault in a kprobe's handler as a missed hit, and then
 * called this handler.
 */
#include <linux/kprobes.h>

const struct kprobe kprobe = { .fault_handler = NULL };
