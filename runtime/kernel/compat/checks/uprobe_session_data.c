// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit da09a9e0c3ea gave a uprobe's handlers a word of their own. */
#include <linux/mm_types.h>
#include <linux/uprobes.h>

int handler(struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *data);

const struct uprobe_consumer consumer = { .handler = handler };
