#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_nfs.stp in the guest.

sh serve_nfs.sh start
sh serve_nfs.sh mount 4
spile-run "$MODULE" -c '/usr/bin/python3 -S use_disk.py /mnt/nfs'
umount /mnt/nfs
sh serve_nfs.sh stop
