#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_breakpoint_context.stp in the guest. An optimised kprobe is a jump, and no breakpoint.

echo 0 >/proc/sys/debug/kprobes-optimization
mkdir /sys/fs/cgroup/breakpoints
spile-run "$MODULE" --cgroup breakpoints --exec sh -c 'echo 0 >/sys/fs/cgroup/breakpoints/cgroup.procs; exec /bin/true'
echo 1 >/proc/sys/debug/kprobes-optimization
