/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Breakpoints on the instructions that calls return to, put in as those calls are made. */
#pragma once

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
