// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kernel commit d741bf41d7c7 let a call outlive its return probe, and added this way to reach it.
 */
#include <linux/kprobes.h>

struct kretprobe *(*const function)(struct kretprobe_instance *) = get_kretprobe;
