#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_unmatched.stp needs, on the host: copies of one program.
set -e

cc -O2 "$FIXTURES/gated.c" -o mute_quiet
for name in unrun unbegun optional outside upgraded replaced rebuilt; do
	cp mute_quiet mute_$name
done
