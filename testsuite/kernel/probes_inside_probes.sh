#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs probes_inside_probes.stp in the guest.

# An optimised kprobe is a jump, and this case needs breakpoints.
echo 0 >/proc/sys/debug/kprobes-optimization

mkfifo /tmp/returns.pipe
spile-run returns.ko >/tmp/returns.pipe &
exec 3</tmp/returns.pipe
read -r _ <&3

spile-run "$MODULE" -c 'cat -s /dev/null'
echo "status $?"
kill $!
wait $!
echo "status $?"
echo 1 >/proc/sys/debug/kprobes-optimization
