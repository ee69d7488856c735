#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs long_hit_limits.stp in the guest.

for part in 1 2 3; do
	spile-run "$MODULE" -T 20 -G part=$part -c 'taskset 1 sh -c "while :; do :; done"' 2>&1 | grep -v WARNING
done
