#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs procfs.stp in the guest.

spile-run "$MODULE" -c 'sh -c "cd /proc/systemtap/procfs
	cat dir/text; echo new >dir/text; cat dir/text; stat -c %n:%a dir/text command"' >out
cat out
ls /proc/systemtap
