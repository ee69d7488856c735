#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The guest's first process: puts the host's root under an overlay in memory, and starts the agent.
# If it fails, the kernel panics and the host shows what was printed.
set -e
busybox mkdir -p /dev /proc /host /changes /root
busybox mount -t devtmpfs devtmpfs /dev
busybox mount -t proc proc /proc
for module in /modules/*.ko; do
	[ ! -e "$module" ] || busybox insmod "$module"
done

busybox mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 root /host
busybox mount -t tmpfs -o mode=755 tmpfs /changes
busybox mkdir /changes/upper /changes/work
busybox mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work overlay /root

# A kernel that is not installed on the host is made to look so here.
if [ -e /job/modules ]; then
	installed=/root/lib/modules/$(busybox uname -r)
	busybox mkdir -p /root/lib/modules
	busybox rm -rf "$installed"
	busybox ln -s "$(busybox cat /job/modules)" "$installed"
fi

busybox mkdir /dev/pts /dev/shm
busybox cp -R /job /dev/.spile
busybox ln -s /proc/self/fd /dev/fd
busybox ln -s fd/0 /dev/stdin
busybox ln -s fd/1 /dev/stdout
busybox ln -s fd/2 /dev/stderr
busybox mount -t devpts devpts /dev/pts
busybox mount -t tmpfs tmpfs /dev/shm
busybox mount -t sysfs sysfs /root/sys
busybox mount -t securityfs securityfs /root/sys/kernel/security || true
busybox mount -t tracefs tracefs /root/sys/kernel/tracing || true
busybox mount -t cgroup2 cgroup2 /root/sys/fs/cgroup || true
busybox ip link set lo up
agent=$(busybox cat /job/agent)
busybox mount --move /proc /root/proc
busybox mount --move /dev /root/dev
exec busybox switch_root /root "$agent" --guest-agent
