/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Return probes in programs. breakpoints.c places the breakpoints, and calls these at each. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/ptrace.h>

/*
 * Announces a return probe. The room for calls and return sites is set by the probes that have been
 * announced at the first start, so a later one may need no more than those.
 */
void spile_user_returns_expect(const struct spile_probe *probe,
			       const struct spile_return_details *returns);
/*
 * Each provider starts once. It stops even if starting fails, and only after its breakpoints have
 * been removed.
 */
int spile_user_returns_start(void);
void spile_user_returns_stop(void);

/* One stop of a thread at a function's first instruction. */
struct function_entry {
	struct pt_regs *regs;
	const struct inode *inode; /* of the function's file */
	bool is_site_tried, is_site_watched; /* of the return site: see return_sites.h */
};

/*
 * Returns the address that a function at its first instruction will return to, or 0 if that cannot
 * be read.
 */
u64 spile_user_return_address(const struct pt_regs *regs);

/*
 * Puts a breakpoint at the call's return site, if the function needs that. It may take
 * milliseconds, so it comes before any handler at the entry reads the clock.
 */
void spile_user_return_prepare(const struct spile_probe *probe, struct function_entry *entry);
/* Notes the call, and evaluates the probe's @entry. */
void spile_user_return_enter(const struct spile_probe *probe, struct function_entry *entry);

/*
 * Reports the calls that end at a return instruction, which is at that offset in that file.
 * `owners` are the probes whose functions have the instruction in their own bodies.
 */
void spile_user_return_leave(struct pt_regs *regs, const struct inode *inode, u64 offset,
			     const struct spile_probe *const *owners, u32 owner_count);
