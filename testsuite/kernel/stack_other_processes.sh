#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_other_processes.stp in the guest.

go=/dev/shm/stacks_go seen=/dev/shm/stacks_seen
mkfifo $go $seen
mkdir -p /tmp/box
cp contained /tmp/box/program
./earlier wait plain <$go >$seen &
early=$!
exec 3>$go
read -r _ <$seen
spile-run "$MODULE" >$seen &
exec 4<$seen
read -r _ <&4
echo >&3
wait $early
unshare --mount --pid --fork --root /tmp/box /program 2
sed -E 's/^_start;.*;main;/START;/; s/;[^;]*getppid$//' <&4
