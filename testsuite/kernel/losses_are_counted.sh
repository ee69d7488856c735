#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs losses_are_counted.stp in the guest.

spile-run "$MODULE" -s 1 -c 'sh -c "./numbered 40000 1; touch /dev/shm/flooded"' 2>lost.txt |
	{
		until [ -e /dev/shm/flooded ]; do sleep 0.2; done
		cat
	} >/dev/shm/kept.txt
lost=$(sed -n 's/^WARNING: lost the output of \([0-9]*\) probe hits.*/\1/p' lost.txt)
[ "$lost" -gt 0 ] && echo "some hits were lost"
echo "lost and printed: $((lost + $(grep -cx '[0-9]* \.\{128\}' /dev/shm/kept.txt)))"
sort -cnu /dev/shm/kept.txt && tail -n 1 /dev/shm/kept.txt
