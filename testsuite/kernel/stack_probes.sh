#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_probes.stp in the guest.

spile-run "$MODULE" -c './probes plain sleep' >folded
sed -E -e 's/_start;[^;]*;__libc_start_call_main;main/START/' \
	-e 's/entry_SYSCALL_64_after_hwframe;.*(__do|__x64|__ia32)_sys_/SYSCALL;sys_/' folded
