#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# under_load.sh SECONDS MODULE...: in a guest, runs each module beside programs, files, a disk, sockets and signals.
seconds=$1
shift
PATH=$PATH:/usr/sbin
modprobe scsi_debug dev_size_mb=16
busybox httpd -p 8080 -h /etc

while :; do
	busybox ls -l /usr >/tmp/listing
	busybox dd if=/dev/zero of=/dev/sda bs=4096 count=4 conv=fsync
	busybox wget -q -O - http://127.0.0.1:8080/passwd
	busybox ping -c 1 127.0.0.1
	busybox timeout 1 busybox usleep 20000
	busybox sleep 9 &
	kill $!
	busybox cat /no/such/file
done >/dev/null 2>&1 &

for module; do
	timeout -k 5 60 spile-run -T "$seconds" "$module.ko" >/dev/null 2>"$module.err"
	echo $? >"$module.status"
done
kill $!
