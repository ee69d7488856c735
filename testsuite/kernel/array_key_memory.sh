#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs array_key_memory.stp in the guest, and tells how much more memory a full array takes than an empty one.
set -e

# MemAvailable leaves out the free pages that each CPU keeps at hand, which vary by tens of megabytes.
available_with() {
	spile-run "$MODULE" "$@" -c 'cat /proc/meminfo /proc/zoneinfo' >/dev/shm/key_memory
	awk '/^MemAvailable:/ { kb += $2 } $1 == "count:" { kb += 4 * $2 } END { print kb }' /dev/shm/key_memory
	rm /dev/shm/key_memory
}

for width in 15 80; do
	empty=$(available_with count=0)
	full=$(available_with count=100000 width=$width)
	echo "keys of $width bytes take $(((empty - full) / 1024)) MB"
done
