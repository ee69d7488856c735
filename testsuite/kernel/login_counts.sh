#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs login_counts.stp in the guest.

export LC_ALL=C
set -- ls -lR /usr/share/doc/dash

strace -c -U name,calls -o strace.txt "$@" >/dev/null
awk '$2 + 0 && $1 != "total" { print "sys_" $1 "," $2 }' strace.txt | sort >wanted.txt

spile-run counts_all.ko csv=1 -o all.csv -c "$*" >/dev/null
head -1 all.csv
tail -n +2 all.csv | cut -d, -f1,2 | sort | diff wanted.txt -

spile-run counts_each.ko -o each.csv -c "$*" >/dev/null
tail -n +2 each.csv | cut -d, -f3,4 | sort | diff wanted.txt -
[ "$(wc -l <wanted.txt)" -gt 15 ] && echo "over 15 kinds of call were compared"

spile-run counts_each.ko calls='sys_execve, brk' -c /bin/true | cut -d, -f1,3 | sort
spile-run counts_each.ko calls=raed 2>&1 | head -1
