#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_depth.stp in the guest.

spile-run "$MODULE" -c './depth 127 300' >frames
sed -E 's/\+0x.*//' frames | uniq -c | grep -v 'libc_start\|getppid' | tr -s ' '
