#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_libraries.stp in the guest.

go=/dev/shm/go seen=/dev/shm/seen
mkfifo $go $seen
./host ./opened.so wait <$go >$seen &
early=$!
exec 3>$go
read -r _ <$seen
spile-run "$MODULE" >$seen &
exec 4<$seen
read -r _ <&4
echo >&3
wait $early
./host ./opened.so
unshare -m sh -c 'mount --bind . /mnt; cd /mnt; ./host ./opened.so'
cat <&4
