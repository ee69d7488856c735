#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs settings.stp in the guest.

echo 'old, and longer than the new' >settings.txt
spile-run "$MODULE" -G number=-0x10 'text=two words' -G unused=1 -x 1 -T 1 -o settings.txt
cat settings.txt
