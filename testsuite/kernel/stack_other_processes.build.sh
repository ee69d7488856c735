#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_other_processes.stp needs, on the host.
set -e

gcc -O2 "$FIXTURES/stacks.c" -o earlier
gcc -O2 -static "$FIXTURES/stacks.c" -o contained 2>/dev/null
