#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_stalled_files.stp in the guest.

seen=/dev/shm/stalled_seen
loaded=/sys/module/stack_stalled_files

as_user() {
	setpriv --reuid=1000 --regid=1000 --clear-groups sh -c "$1"
}

count_stuck_helpers() {
	# shellcheck disable=SC2009 # the state and the name are matched together
	ps -eo stat=,comm= | grep -c '^D.*spile-run'
}

modprobe fuse
mkdir /tmp/stalling
./stalling_fs /tmp/stalling stalled_program
mkfifo $seen

# The first run ends by SIGINT.
spile-run "$MODULE" >$seen 2>stalled.warnings &
tracer=$!
exec 4<$seen
read -r _ <&4
# shellcheck disable=SC2016 # the user's shell expands this
as_user 'for name in open read getattr flush release fine; do /tmp/stalling/$name plain & done; wait'
./stalled_program plain
kill -INT $tracer
sed -E 's/ .*;main;/ START;/; s/;[^;]*getppid$//; s/ [^S].*\+0x.*/ unnamed/' <&4
wait $tracer
echo "status $?"
sort stalled.warnings
[ -e $loaded ] || echo unloaded

# The second run is killed while a helper is stuck.
spile-run "$MODULE" >$seen 2>&1 &
tracer=$!
exec 4<$seen
read -r _ <&4
before=$(count_stuck_helpers)
as_user /tmp/stalling/open &
until [ "$(count_stuck_helpers)" -gt "$before" ]; do :; done
kill -KILL $tracer
cat <&4 >/dev/null
wait 2>/dev/null
echo "released: $(cat $loaded/parameters/spile_released)"
rmmod stack_stalled_files
echo "$before helpers could not be killed"
umount -f -l /tmp/stalling
