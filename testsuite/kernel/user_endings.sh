#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs user_endings.stp in the guest. The run begins after the main thread of "late" has left.

pipes=/dev/shm/endings
mkdir $pipes
mkfifo $pipes/go $pipes/left $pipes/output
./endings late <$pipes/go >$pipes/left &
late=$!
exec 3>$pipes/go
read -r _ <$pipes/left
until grep -q zombie /proc/$late/status; do :; done

spile-run "$MODULE" >$pipes/output 3>&- &
run=$!
exec 4<$pipes/output
read -r _ <&4
echo >&3
wait $late
for way in early exit race signal vfork exec exec_race; do
	env --default-signal=PIPE ./endings $way
done
kill $run
cat <&4
wait $run
