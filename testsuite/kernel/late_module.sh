#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs late_module.stp in the guest.

spile-run "$MODULE" -c 'sh -c "modprobe dummy numdummies=1; rmmod dummy; modprobe dummy numdummies=2; rmmod dummy"'
