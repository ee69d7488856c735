#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs only_root.stp in the guest.

as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

name=$(spile-run -F -o /dev/shm/private.txt "$MODULE")
cp "$(command -v spile-run)" "$MODULE" /dev/shm
cd /dev/shm || exit

for file in /proc/spile.only_root /proc/systemtap/only_root/secret private.txt private.txt.log; do
	as_nobody cat $file
done
as_nobody sh -c 'echo x >/proc/systemtap/only_root/secret'
as_nobody ./spile-run --stop "$name"
as_nobody ./spile-run "$MODULE"

cat /proc/systemtap/only_root/secret
spile-run --stop "$name"
rm spile-run "$MODULE" private.*
