#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_background.stp in the guest.

exec 2>&1

hide_folder_and_pid() {
	sed -E "s|$PWD/||g; s/-[0-9]+$/-N/"
}

# The first run must survive the hangup of the session that started it.
setsid sh -c "trap : HUP; spile-run -F -o first.txt --start-on=signal $MODULE; kill -HUP 0" 2>&1 | hide_folder_and_pid
spile-run -F -o second.txt --start-on=never "$MODULE" 2>/dev/null | hide_folder_and_pid
first=$(spile-run --list | awk '/first/ { print $2 }')
kill -HUP "$first"
kill -USR1 "$first"
until spile-run --list | grep -q recording; do sleep 0.1; done
spile-run --list | tr -s ' ' | sed "s|$PWD/||; s/[0-9]\+/N/g"

spile-run --stop trigger_background 2>&1 | hide_folder_and_pid
cat first.txt first.txt.log
spile-run --stop "$(spile-run --list | awk '/second/ { print $1 }')" 2>/dev/null || tail -1 second.txt.log

# A run that cannot start says so in the foreground.
spile-run -F -o /no/such "$MODULE"
spile-run -F -o third.txt "$MODULE" fails=1
echo "status $?"
spile-run --list

# This stands in for systemd, which waits to be told that a service is ready.
/usr/bin/python3 -c '
import socket
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind("/dev/shm/notify")
print(listener.recv(99))' &
listener=$!
until [ -e /dev/shm/notify ]; do sleep 0.1; done
NOTIFY_SOCKET=/dev/shm/notify spile-run "$MODULE" &
wait $listener
kill -HUP $!
wait $!
echo "status $?"
