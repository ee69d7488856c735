#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# load.sh SECONDS: in a guest, uses programs, files, a disk, sockets and signals once, and lasts at least that long.
exec >/dev/null 2>&1
busybox sleep "$1" &
least=$!

busybox ls -l /usr >/tmp/listing
busybox dd if=/dev/zero of=/dev/sda bs=4096 count=4 conv=fsync
busybox wget -q -O - http://127.0.0.1:8080/passwd
busybox ping -c 1 127.0.0.1
busybox cat /no/such/file
busybox sleep 9 &
kill $!
wait "$least"
