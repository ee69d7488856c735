#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_split_dwarf.stp in the guest.

cp -r split /tmp
mkfifo /tmp/split/split_fifo.dwo
# shellcheck disable=SC2016 # the traced shell expands this
spile-run "$MODULE" -c 'sh -c "for name in loose packed fifo; do /tmp/split/split_\$name plain; done"' \
	>split.frames 2>split.warnings
sed -E -e 's/^ 0x[0-9a-f]+ : //' -e 's|\+0x[0-9a-f]+/0x[0-9a-f]+||' -e 's/ \[.*//' split.frames |
	grep -E '^(split_|leaf|inlined|plain)'
grep 'may lack' split.warnings | sed 's|/tmp/split/||g'
rm -r /tmp/split
