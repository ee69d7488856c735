#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_lines.stp needs, on the host.
set -e

cp "$FIXTURES/stacks.c" lines.c
gcc -O2 -g -static -fdebug-prefix-map="$PWD"=. lines.c -o lines 2>/dev/null
