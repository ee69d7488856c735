#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what login_scripts.stp needs, on the host.
set -e

cc -O1 -fno-omit-frame-pointer "$FIXTURES/awkward.c" -o awkward -pthread
spile -r "$KERNEL" -p4 -g -m guru_stacks examples/login/guru-stacks.stp
for name in open-log exec-log slow-stacks profile; do
	spile -r "$KERNEL" -p4 -m "s_${name%-*}" examples/login/$name.stp
done
