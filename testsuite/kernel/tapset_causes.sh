#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_causes.stp in the guest.

modprobe loop
truncate -s 1M /dev/shm/causes.img
disk=$(losetup -f --show /dev/shm/causes.img)
trap 'losetup -d "$disk"' EXIT
# A read can be done before its reader sleeps, and then nothing wakes it. So dd makes 256 of them.
spile-run "$MODULE" --exec sh -c "sleep 0.1; dd if=$disk of=/dev/null iflag=direct bs=4k status=none"
