#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs partial_summaries.stp in the guest.

spile-run tight.ko -c 'dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none' >tight.txt
echo "status $?"
grep -m1 'dd  *write' tight.txt

# A summary that an overload ends, as text and as JSON.
spile-run overloaded.ko -T 20 >overloaded.txt 2>overloaded.err
echo "status $?"
head -3 overloaded.txt
grep partial overloaded.err
spile-run overloaded.ko -T 20 -G json=1 2>/dev/null | cut -d, -f2

# A profile that an overload ends, in each format.
spile-run sampler.ko -T 20 --report cut.pb.gz --exec sh -c 'while :; do :; done' >cut.txt 2>/dev/null
echo "status $?"
head -1 cut.txt
spile-run --from cut.pb.gz --report cut.svg --report cut.html --report cut.trace.json --report cut.folded
grep -c 'partial: an error\|"partial":true' cut.svg cut.html cut.trace.json cut.folded

# Tables in CSV that a full array ends.
last_row() {
	spile-run "$@" -c 'ls -R /usr/share/doc/dash' -o cut.csv >/dev/null 2>&1
	tail -1 cut.csv
}
last_row cut_calls.ko csv=1
last_row cut_processes.ko
