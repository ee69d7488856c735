#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_block_and_cache.stp in the guest.

modprobe -a loop ext4
cp block_and_cache.img /dev/shm
mkdir /dev/shm/block_and_cache
disk=$(losetup -f --show /dev/shm/block_and_cache.img)
mount "$disk" /dev/shm/block_and_cache
file=/dev/shm/block_and_cache/data
# shellcheck disable=SC2046
spile-run "$MODULE" "disk_name=${disk#/dev/}" $(stat -c 'device=%d inode_number=%i' $file) \
	-c "dd if=$file of=$file bs=4k skip=5 seek=9 count=1 conv=notrunc,fsync oflag=nocache status=none"
umount /dev/shm/block_and_cache
losetup -d "$disk"
