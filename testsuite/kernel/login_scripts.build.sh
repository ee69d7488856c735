#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what login_scripts.stp needs, on the host.
set -e

cc -O1 -fno-omit-frame-pointer "$FIXTURES/awkward.c" -o awkward -pthread
spile -r "$KERNEL" -p4 -g -m guru_stacks examples/login/guru-stacks.stp
spile -r "$KERNEL" -p4 -m s_open examples/login/open-log.stp
spile -r "$KERNEL" -p4 -m s_exec examples/login/exec-log.stp
spile -r "$KERNEL" -p4 -m s_slow examples/login/slow-stacks.stp
spile -r "$KERNEL" -p4 -m s_profile examples/login/profile.stp
