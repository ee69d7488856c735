#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_ways.stp in the guest.

ways='./ways plain callback signal thread fork realigned jit ./first.so ./other.so ./first.so'
languages='./ways_go; ./ways_go_stripped; ./ways_mangled; ./ways_described'
spile-run "$MODULE" -c "sh -c '$ways; ./ways_static signal; ./ways_hidden; $languages'" >folded

# Frames inside the C library differ between its versions, so each run of them becomes one word.
sed -E -e 's/^_start;[^;]*;__libc_start_call_main;main/START/' -e 's/^[^;]*clone3;/CLONE;/' -e 's/;[^;]*getppid$//' \
	-e 's/;go;.*qsort.*;compare/;go;QSORT;compare/' -e 's/;[^;]*kill;/;KILL;/' folded
