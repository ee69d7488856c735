#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs module_reloaded.stp in the guest.

spile-run "$MODULE" -c \
	'sh -c "for i in 1 2 3 4 5 6; do modprobe dummy numdummies=1; sleep 0.3; rmmod dummy; done"'
