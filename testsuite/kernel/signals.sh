#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs signals.stp in the guest.

# Starts a run that writes to the file, and waits for its first line.
start() {
	spile-run "$MODULE" >"$1" &
	until [ -s "$1" ]; do sleep 0.1; done
}

start /dev/shm/one
one=$!
start /dev/shm/two
two=$!
echo "loaded: $(grep -c ^signals /proc/modules)"
stat -c '%a %U' /proc/spile.signals

kill -TERM $two
wait $two
echo "status $? $(tail -n 1 /dev/shm/two)"

# The killed run's module stays loaded with no users, and must be harmless until the next run removes it.
kill -KILL $one
wait $one 2>/dev/null
until grep -q '^signals [0-9]* 0 ' /proc/modules; do sleep 0.1; done
./calls
spile-run "$MODULE" -c true
grep -q ^signals /proc/modules || echo all removed
