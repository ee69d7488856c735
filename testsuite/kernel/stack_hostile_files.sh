#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_hostile_files.stp in the guest.

seen=/dev/shm/hostile_seen
mkfifo $seen
cp -r hostile /tmp
spile-run "$MODULE" >$seen 2>hostile.warnings &
tracer=$!
exec 4<$seen
(
	cd /tmp/hostile || exit
	mkfifo fifo.debug
	ln -s /dev/zero device.debug
	chmod 600 secret.debug
	chmod 711 execute_only
	truncate -s 70M shortened zeros.gz
)
read -r _ <&4

chroot --userspec=1000:1000 /tmp/hostile/box /bin/boxed plain
# Moving the lines of the sparse map hides which of them came before the frame, so it has both names.
# shellcheck disable=SC2016 # the user's shell expands these
setpriv --reuid=1000 --regid=1000 --clear-groups sh -c '
	cd /tmp/hostile
	./map_as_code zeros.gz || echo unmapped
	for name in fifo device secret shortened execute_only bomb; do ./$name plain; done
	./sparse_map jit & wait
	map=/tmp/perf-$!.map
	lines=$(cat $map)
	truncate -s 0 $map
	truncate -s 64M $map
	printf "\n%s\n" "$lines" >>$map
	./foreign_map jit & wait
	echo $!' >foreign.pid
read -r pid <foreign.pid
chown 1001 "/tmp/perf-$pid.map"
: >/tmp/hostile/shortened

kill -TERM $tracer
sed -E 's/ .*;main;/ START;/; s/;[^;]*getppid$//; s/ [^S].*\+0x.*/ unnamed/' <&4
wait $tracer
echo "status $?"
sed "s|/tmp/hostile/||g; s/$pid/PID/" hostile.warnings
rm -r /tmp/hostile /tmp/perf-*.map
