#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_nfs.stp in the guest.

sh serve_nfs.sh
spile-run "$MODULE" -c '/usr/bin/python3 -S use_disk.py /mnt/nfs'
umount /mnt/nfs
echo 0 >/proc/fs/nfsd/threads
