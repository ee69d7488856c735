#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_keys.stp in the guest.

modprobe uinput
exec 2>&1
spile-run "$MODULE" -o keys.txt 2>keys.log &
until grep -q waiting keys.log; do sleep 0.1; done
./keyboard araakaee
wait $!
cat keys.log keys.txt
spile-run "$MODULE" -c './keyboard ee'
spile-run "$MODULE" --start-on=key:a -c './keyboard eeaeee' 2>/dev/null
