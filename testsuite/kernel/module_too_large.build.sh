#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what module_too_large.stp needs, on the host.
set -e

for i in $(seq 20000); do echo "global s$i = \"\""; done >large_strings.stp
echo 'probe oneshot {}' >>large_strings.stp
spile -r "$KERNEL" -w -p4 -m large_strings -DMAXSTRINGLEN=65536 large_strings.stp
