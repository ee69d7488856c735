#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_tty.stp in the guest.

# A kernel has one of these two terminal drivers as a module.
driver='modprobe ttynull || modprobe ttyprintk; rmmod ttynull || rmmod ttyprintk'
spile-run "$MODULE" -c "sh -c '/usr/bin/python3 -S use_terminal.py; $driver'" 2>/dev/null
