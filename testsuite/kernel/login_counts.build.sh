#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what login_counts.stp needs, on the host.
set -e

spile -r "$KERNEL" -p4 -m counts_all --example sys-prof
spile -r "$KERNEL" -p4 -m counts_each --example profile
