#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs inert_text.stp in the guest.

spile-run "$MODULE" -c "sh -c 'cd /proc/systemtap/inert_text; cat __prometheus data.json'"

# The shell with the odd name causes an event for each example. Only the name, as it is last printed, is kept.
for example in execs opens failures signals; do
	spile-run "inert_$example.ko" -c "sh -c 'exec ./é* -c \"kill 999999 2>/dev/null; exec /bin/true\"'" |
		grep -a é | sed -n '$s/.*\(é[^ (]*\).*/\1/p'
done
