#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_returns_beside_others.stp in the guest.

tracing=$(mktemp -d)
mount -t tracefs none "$tracing"
cat jumps.events >"$tracing"/uprobe_events
echo 1 >"$tracing"/events/other/enable
spile-run "$MODULE" -o counted -c ./jumps
cat counted
echo "returns that the other tracer saw: $(grep -c ' resume: ' "$tracing"/trace)"
echo 0 >"$tracing"/events/other/enable
: >"$tracing"/uprobe_events
: >"$tracing"/trace
umount "$tracing"
