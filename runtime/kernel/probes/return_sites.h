/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Breakpoints on the instructions that calls return to, put in as those calls are made. */
#pragma once

#include <linux/fs.h>
#include <linux/ptrace.h>
#include <linux/types.h>

/* `on_hit` is called in any process that reaches a site. Stop the sites even if starting failed. */
int spile_return_sites_start(void (*on_hit)(struct pt_regs *regs));
/* No call of spile_return_site_watch() may be running. */
void spile_return_sites_stop(void);

/*
 * Puts a breakpoint at the address in the current process, and may sleep. Returns false if a return
 * to that address would go unseen.
 */
bool spile_return_site_watch(u64 address);

/*
 * Whether no ordinary user can stall a read of the file. Only such a file may be probed unless the
 * script names it, since the kernel reads the file while it holds up every fork.
 */
bool spile_is_served_by_kernel(const struct inode *inode);
