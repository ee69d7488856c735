#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what inert_text.stp needs, on the host.
set -e

# The name holds an e with an accent, ESC, a right-to-left override and a surrogate.
cp /bin/dash "$(printf '\303\251\033\342\200\256\355\240\200')"
for example in execs opens failures signals; do
	spile -r "$KERNEL" -p4 -m "inert_$example" "examples/$example.stp"
done
