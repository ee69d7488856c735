#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_times.stp in the guest.

exec 2>&1

run() {
	spile-run "$MODULE" "$@" 2>times.log
	echo "status $?"
	cat times.log
}

run --start-on=after:1s -T 1
run --start-on=after:500ms --stop-on=after:1s
run --stop-on=now
run --start-on=never -c true
run --stop-on=idle:1s least=3700 --exec sh -c 'timeout 3 sh -c "while :; do :; done"; exec sleep 30'
