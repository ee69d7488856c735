#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_kernel_lines.stp in the guest.

spile-run "$MODULE" -c 'cat stack_kernel_lines.sh' >frames
# Debian builds its real-time kernels in a folder of their own.
sed -i 's,debian/build/source_rt/,,g' frames
sed -E -n 's/^ 0x[0-9a-f]+ : (v9fs_file_open|ksys_read|do_syscall_x64)[^ ]* (.*):[0-9]+ /\1 \2 /p' frames
lines=$(grep -c '^fs/read_write.c:[0-9]* fs/read_write.c [0-9]*$' frames)
echo "lines from symfileline, symfile and symline: $lines"
