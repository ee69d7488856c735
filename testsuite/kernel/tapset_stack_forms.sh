#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_stack_forms.stp in the guest.

spile-run "$MODULE" -w -c /bin/sync | grep -E '^(ok: |FAILED: |R[IA]| 0x\w+ : (ksys_)?sync\+)' |
	sed -E 's/0x[0-9a-f]+|[0-9a-f]{8,}/X/g; s/ at .*| \[[^]]*\]$//'
