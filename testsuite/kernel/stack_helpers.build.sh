#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_helpers.stp needs, on the host.
set -e

gcc -O2 -s "$FIXTURES/stacks.c" -o unserved
gcc -O2 "$FIXTURES/silent_server.c" -o silent_server
