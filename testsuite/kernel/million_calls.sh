#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs million_calls.stp in the guest.

spile-run "$MODULE" -s 1 -c './numbered 1000000 1' 2>lost.txt |
	while dd bs=64k count=1 status=none >/dev/shm/part && [ -s /dev/shm/part ]; do
		cat /dev/shm/part
		sleep 0.3
	done >/dev/shm/kept.txt
lost=$(sed -n 's/^WARNING: lost the output of \([0-9]*\) probe hits.*/\1/p' lost.txt)
[ "$lost" -gt 0 ] && echo "some hits were lost"
echo "lost and printed: $((lost + $(grep -cx '[0-9]* whole' /dev/shm/kept.txt)))"
echo "lines of the report: $(grep -cx '[0-9]* report' /dev/shm/kept.txt)"
LC_ALL=C sort -cnu /dev/shm/kept.txt && tail -n 1 /dev/shm/kept.txt
rm /dev/shm/kept.txt
