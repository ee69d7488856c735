#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs syscall_strace.stp in the guest.

spile-run "$MODULE" -o ours.txt --exec strace -o theirs.txt -e signal=none /usr/bin/python3 -S many_calls.py
/usr/bin/python3 -S compare_strace.py theirs.txt ours.txt
grep -E '^(recvmsg|wait4|setitimer|utimensat|semop)' ours.txt |
	sed 's/^wait4([0-9]*\(.*\) =.*/wait4(N\1/; s/^recvmsg(./recvmsg(N/'
