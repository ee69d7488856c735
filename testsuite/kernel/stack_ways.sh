#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_ways.stp in the guest.

ways='./ways plain callback signal thread fork realigned jit ./first.so ./other.so ./first.so'
spile-run "$MODULE" -c "sh -c '$ways; ./ways_static signal; ./ways_hidden; ./ways_go; ./ways_mangled'" >folded

# Frames inside the C library differ between its versions, so each run of them becomes one word.
sed -E -e 's/^_start;[^;]*;__libc_start_call_main;main/START/' -e 's/^[^;]*clone3;/CLONE;/' -e 's/;[^;]*getppid$//' \
	-e 's/;go;.*qsort.*;compare/;go;QSORT;compare/' -e 's/;[^;]*kill;/;KILL;/' folded
