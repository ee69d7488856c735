#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_keys.stp in the guest.

modprobe uinput
exec 2>&1
# On the shared folder, reading a file while it is written can lose what is written.
log=/dev/shm/keys.log
spile-run "$MODULE" -o keys.txt 2>$log &
until grep -qs waiting $log; do sleep 0.1; done
./keyboard araakaee
wait $!
cat $log keys.txt
spile-run "$MODULE" -c './keyboard ee'
spile-run "$MODULE" --start-on=key:a -c './keyboard eeaeee' 2>/dev/null
