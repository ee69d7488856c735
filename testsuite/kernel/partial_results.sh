#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs partial_results.stp in the guest.

for setting in keeps=1 keeps=0 fails_early=1; do
	spile-run "$MODULE" -G $setting 2>err
	echo "$setting: status=$? warnings=$(grep -c 'are partial' err) errors=$(grep -c ^ERROR err)"
done
