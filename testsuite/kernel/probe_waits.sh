#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs probe_waits.stp in the guest. The timer stays on the CPU that armed it.

taskset 1 spile-run "$MODULE" -c 'taskset 2 dd if=/dev/zero of=/dev/null bs=1' | grep -v ', index: '
