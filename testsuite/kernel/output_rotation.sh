#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs output_rotation.stp in the guest.

spile-run "$MODULE" -o rotated -S 1,2
ls rotated*
wc -c rotated.*
echo "first line kept:$(head -n 1 rotated.2)"
echo "last line:$(tail -n 1 rotated.3)"
