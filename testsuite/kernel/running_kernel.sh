#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs running_kernel.stp in the guest.

spile -e 'probe syscall.execve { printf("process(%d:%s) execs process(%d) uid(%d:%d): %s %s\n",
  ppid(), pexecname(), pid(), uid(), euid(), execname(), argstr) }' \
	-c 'sh -c "/bin/ls /dev/null; /bin/echo \"a b\" c"' | LC_ALL=C sort -t : -k 4
