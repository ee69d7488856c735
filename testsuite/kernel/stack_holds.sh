#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_holds.stp in the guest.

now() {
	cut -d. -f1 /proc/uptime
}

seen=/dev/shm/holds_seen
mkfifo $seen
cp held /tmp/held1
cp held /tmp/held2
spile-run "$MODULE" >$seen &
tracer=$!
exec 4<$seen
read -r _ <&4
# These programs run once now, so that they are not the new ones that get held.
now | grep -q .
sleep 1

kill -STOP $tracer
start=$(now)
/tmp/held1 plain
[ $(($(now) - start)) -ge 4 ] && echo "held for 4 s or more"
kill -CONT $tracer
read -r stack <&4
echo "${stack%%;*}"
sleep 2

kill -STOP $tracer
/tmp/held2 &
sleep 1
grep -o 'State:.[A-Z]' /proc/$!/status
start=$(now)
kill -KILL $tracer
wait $!
[ $(($(now) - start)) -lt 3 ] && echo "let go within 3 s"
