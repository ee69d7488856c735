#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs output_failures.stp in the guest.

spile-run "$MODULE" -o /dev/full
echo "status $?"
spile-run "$MODULE" | head -n 1
echo "still loaded: $(grep -c output_failures /proc/modules)"
