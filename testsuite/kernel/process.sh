#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs process.stp in the guest.

cp calls /dev/shm
spile-run "$MODULE" --exec setsid sh -c \
	'taskset 2 setpriv --ruid=5 --euid=6 --rgid=7 --egid=8 --clear-groups /dev/shm/calls one two; true'
