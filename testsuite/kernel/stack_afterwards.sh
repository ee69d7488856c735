#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_afterwards.stp in the guest.

cp afterwards /tmp/deleted
cp afterwards /tmp/replaced
runs='/tmp/deleted plain; /tmp/deleted plain; /tmp/replaced 1'
spile-run "$MODULE" -c "sh -c '$runs; rm /tmp/deleted; cp /bin/true /tmp/replaced'" >frames
sed -E 's/^ 0x[0-9a-f]+ : //; s/\+0x[^ ]*//; s/^_start;.*;main;/START;/; s/;[^;]*getppid / /' frames | grep -v libc.so
