#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_debuginfod.stp needs, on the host.
set -e

gcc -O2 -g "$FIXTURES/stacks.c" -o served
id=$(readelf -n served | sed -n 's/.*Build ID: //p')
mkdir -p web/buildid/"$id"
objcopy --only-keep-debug served web/buildid/"$id"/debuginfo
strip served
