#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_watchpoints.stp in the guest: on a command, on a process whose first thread exists already, and on nothing.

spile-run "$MODULE" -c ./watched

go=/dev/shm/watched-go seen=/dev/shm/watched-seen
mkfifo $go $seen
./watched wait <$go >$seen &
target=$!
exec 3>$go
read -r _ <$seen
spile-run "$MODULE" -x $target >$seen &
exec 4<$seen
read -r _ <&4
echo >&3
cat <&4
wait

! spile-run "$MODULE"
