#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_forms.stp in the guest.

spile-run "$MODULE" -c 'sh -c "./forms plain; ./forms_bare plain"' >frames 2>&1
sed -E -e "s|$PWD/||g" -e 's/0x[0-9a-f]{8,}/ADDRESS/g' \
	-e 's|\+0x[0-9a-f]+/0x[0-9a-f]+|+N/N|' -e 's/\+0x[0-9a-f]{1,3}\b/+N/' frames | grep -v libc.so

# An unnamed frame's offset must lead to the right function in the unstripped program.
addr2line -f -s -e forms "$(sed -n 's/.*forms_bare+\(0x.*\)]/\1/p' frames | head -1)" | head -1
