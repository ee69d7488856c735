#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# count_all.sh FILE KIND COUNT: runs ./load in the counting guest, under a tracer that records to FILE.
# It prints the instructions that all tasks ran meanwhile and the bytes that FILE gained, and copies FILE to "saved".
file=$1 kind=$2 count=$3

# The seventh number of a CPU's line is the nanoseconds for which it has run tasks. The sleep lets the tracer catch up.
settle() {
	sleep 1
	instructions=$(awk '$1 == "cpu0" { print $8 }' /proc/schedstat)
	bytes=$(stat -c %s "$file")
}

# The first run has the tracer name the load's frames, which it does once however long it records.
./load "$kind" $((count / 20)) 2>/dev/null
settle
settle
first_instructions=$instructions first_bytes=$bytes
./load "$kind" "$count" || exit
settle
cp "$file" "$file.saved"
echo "instructions: $((instructions - first_instructions)) bytes: $((bytes - first_bytes))"
