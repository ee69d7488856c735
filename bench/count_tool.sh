#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# count_tool.sh KIND COUNT [TOOL...]: in the counting guest, runs the load while a tool watches. It prints the instructions
# that all tasks ran for COUNT events, and then the tool's output.
kind=$1 count=$2
shift 2

# The seventh number of a CPU's line is the nanoseconds for which it has run tasks. The sleep lets the tool catch up.
settle() {
	sleep 1
	instructions=$(awk '$1 == "cpu0" { print $8 }' /proc/schedstat)
}

# A run with no events costs as much in all other ways, so it is taken off. The load gives way to the tool's reader.
measure() {
	local before=$instructions
	nice -n 19 /dev/shm/tool_load "$kind" "$1" || exit
	settle
	spent=$((instructions - before))
}

# With job control, the tool does not inherit an ignored SIGINT.
set -m
if [ $# != 0 ]; then
	"$@" >/dev/shm/output 2>&1 &
	# Each tool waits in one of these once its probes are in.
	for ((ready = 0; ready < 5; )); do
		sleep 1
		[ -e /proc/$! ] || { cat /dev/shm/output && echo "the tool ended early" && exit 1; }
		read -r place <"/proc/$!/wchan"
		case $place in *poll* | *nanosleep*) ready=$((ready + 1)) ;; *) ready=0 ;; esac
	done
fi
settle
measure 0
measure 0
idle=$spent
measure "$count"
echo "instructions: $((spent - idle))"
[ $# != 0 ] || exit 0
kill -INT $!
wait
cat /dev/shm/output
