#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_guru.stp in the guest.

dmesg -c >/dev/null
spile-run "$MODULE" -w -c /bin/sync
echo "status $?"
dmesg -r | grep -o '<6>.*a line$\|Call Trace' | sed 's/\[.*\]//'
grep -o 'to ftrace' /sys/kernel/tracing/trace
