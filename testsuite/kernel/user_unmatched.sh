#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_unmatched.stp in the guest.

pipes=/dev/shm/mute
mkdir $pipes
mkfifo $pipes/outside $pipes/upgraded $pipes/answers
exec 4<>$pipes/answers
for name in outside upgraded; do
	./mute_$name <>$pipes/$name >&4 &
	sleepers="$sleepers $!"
	printf s >$pipes/$name
	read -r _ <&4
done
for name in upgraded replaced rebuilt; do
	cp mute_quiet new_$name
done
mv new_upgraded mute_upgraded
spile-run "$MODULE" -c 'sh -c "./mute_quiet; ./mute_rebuilt; mv new_rebuilt mute_rebuilt
	mv new_replaced mute_replaced; ./mute_replaced"' </dev/null
status=$?
for sleeper in $sleepers; do
	kill -KILL "$sleeper"
done
exit $status
