/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts breakpoints into programs and libraries, and runs the probes at each. A breakpoint is tied
 * to a file, and so reaches whoever maps it. All that one set's probes do at one instruction shares
 * one uprobe, and so runs in a known order.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/fs.h>

struct breakpoint_set {
	/* The caller sets these, and zeroes the rest. */
	const struct spile_probe *probes; /* whose details are a struct spile_uprobe_details */
	u32 probe_count;
	bool has_repeats; /* some probe has, and spile_repeats_start() has been called */
	struct inode *inode; /* of all the probes, or NULL if their details number their files */
	/* Whether the file has changed, so that no more processes may get the breakpoints. Or NULL.
	 */
	bool (*is_outdated)(const struct breakpoint_set *set);

	struct breakpoint *breakpoints;
	u32 count;
	const struct spile_probe **probe_lists;
};

/*
 * Returns 0 or a negative errno. spile_watch_start() and spile_user_returns_start() must have been
 * called. Remove and free the set even if this fails.
 */
int spile_breakpoints_insert(struct breakpoint_set *set);
/* Hits may go on until compat_uprobes_synchronize() returns. A second call does nothing. */
void spile_breakpoints_remove(struct breakpoint_set *set);
void spile_breakpoints_free(struct breakpoint_set *set);
