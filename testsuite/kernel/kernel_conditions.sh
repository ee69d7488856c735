#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs kernel_conditions.stp in the guest.

list_hit_probes() {
	spile-run "$MODULE" "$@" -c /bin/true 2>&1 | grep hits: |
		grep -o 'do_exit\|process_exit\|exit_group\|brk\|process_exec' | sort -u | xargs
}

list_hit_probes
list_hit_probes wanted=1
