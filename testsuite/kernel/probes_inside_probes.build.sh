#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what probes_inside_probes.stp needs, on the host.
set -e

spile -r "$KERNEL" -p4 -m returns -e '
	global n
	probe begin { println("ready") }
	probe kernel.function("sprint_symbol").return { n++ }
	probe end { println(n < 0) }'
