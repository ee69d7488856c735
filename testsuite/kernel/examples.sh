#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs examples.stp in the guest.

examples/execs.stp -c '/bin/true "a b"'
examples/opens.stp -c ./calls | grep -F /no/such
examples/failures.stp -c ./calls | grep kill
examples/signals.stp -c ./calls
examples/call-rate.stp -c 'sleep 1.5' | sed -n 1p
