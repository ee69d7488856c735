#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_returns_beside_others.stp needs, on the host.
set -e

cc -O2 -g "$FIXTURES/jumps.c" -o jumps

# These lines give ftrace a return probe on each function.
nm jumps | awk -v file="$PWD/jumps" \
	'$3 ~ /^(leave|descend|resume|outer)$/ { print "r:other/" $3, file ":0x" $1 }' >jumps.events
