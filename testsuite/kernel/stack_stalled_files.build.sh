#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_stalled_files.stp needs, on the host.
set -e

gcc -O2 "$FIXTURES/stacks.c" -o stalled_program
gcc -O2 "$FIXTURES/stalling_fs.c" -o stalling_fs
