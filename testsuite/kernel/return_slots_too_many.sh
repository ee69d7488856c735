#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs return_slots_too_many.stp in the guest.

grep oom_kill /proc/vmstat >kills
spile-run "$MODULE"
echo "status $?"
grep oom_kill /proc/vmstat | cmp - kills
