#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_probe.stp in the guest.

exec 2>&1

numbered_call() {
	kill -0 "90000$1" 2>&-
}

spile-run "$MODULE" -o probe.txt 2>/dev/shm/probe.log &
until grep -qs waiting /dev/shm/probe.log; do sleep 0.1; done
umask 22
numbered_call 1
sync
numbered_call 2
umask 22
numbered_call 3
wait $!
tail -1 /dev/shm/probe.log
cat probe.txt

# With a command, the run records from its start to its end.
spile-run "$MODULE" -c "sh -c 'kill -0 900001 2>&-; umask 22; kill -0 900002 2>&-; true'"
