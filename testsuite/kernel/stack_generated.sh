#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_generated.stp in the guest.

contained() {
	# shellcheck disable=SC2016 # the container's shell expands this
	unshare -mpf sh -c 'exec 5<generates; mount -t tmpfs none /tmp; cp /proc/self/fd/5 /tmp/generates
		exec /tmp/generates "$@"' - "$@"
}

seen=/dev/shm/generated_seen
mkfifo $seen $seen.go $seen.waits
contained before_the_run wait run during_the_run run <>$seen.go >$seen.waits &
early=$!
read -r _ <$seen.waits
spile-run "$MODULE" >$seen 2>generated.notes &
tracer=$!
exec 4<$seen
read -r _ <&4

echo >$seen.go
wait $early
./generates first run second run interpret fork
contained contained run delete
./generates dump
./node run
./node run
./bare stripped run

kill -TERM $tracer
sed -E "s/^_start;.*;run;/START;/; s/.*;bare\+0x$(cat bare.start);/bare+RUN;/; s/;[^;]*getppid$//" <&4
wait $tracer
cat generated.notes
rm /tmp/perf-*.map
