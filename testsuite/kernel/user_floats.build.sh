#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_floats.stp needs, on the host.
set -e

gcc -O2 -g "$FIXTURES/floats.c" -o floats
gcc -O0 -g "$FIXTURES/floats.c" -o floats_plain
g++ -O0 -g "$FIXTURES/passing.cc" -o passing
