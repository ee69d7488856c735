#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_allocation.stp in the guest.

# The pipe allocates, and the SysRq key f makes the OOM killer choose the sleep.
spile-run "$MODULE" -c 'sh -c "echo | cat >/dev/null
	sleep 100 & echo 1000 >/proc/\$!/oom_score_adj
	sleep 0.3; echo f >/proc/sysrq-trigger; wait"' 2>&1 | grep -v Killed
