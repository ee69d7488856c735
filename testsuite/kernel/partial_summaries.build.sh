#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what partial_summaries.stp needs, on the host.
set -e

build() {
	spile -r "$KERNEL" -p4 -m "$@"
}

build tight examples/system/syscallstats.stp -DSTP_OVERLOAD_INTERVAL=50000000 -DSTP_OVERLOAD_THRESHOLD=10000000
build overloaded examples/system/cputop.stp -DSTP_OVERLOAD_INTERVAL=1000 -DSTP_OVERLOAD_THRESHOLD=100
build sampler examples/profile/cpu.stp -DSTP_OVERLOAD_INTERVAL=1000 -DSTP_OVERLOAD_THRESHOLD=100
build cut_calls examples/login/sys-prof.stp -DMAXMAPENTRIES=3
build cut_processes examples/login/profile.stp -DMAXMAPENTRIES=3
