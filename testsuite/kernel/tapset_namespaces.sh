#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_namespaces.stp in the guest.

unshare -pf --mount-proc spile-run "$MODULE" --exec \
	setpriv --reuid=7 --regid=8 --clear-groups unshare -U --map-user=70 --map-group=80 setsid /bin/sync -f /
