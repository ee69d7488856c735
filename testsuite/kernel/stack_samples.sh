#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_samples.stp in the guest.

spile-run "$MODULE" -w -c './samples spin' >folded
# These two print only the stacks that are not whole.
grep 'cut short' folded
grep spin folded | grep -v '^_start;.*;main;go;spin'
tail -1 folded
