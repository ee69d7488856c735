#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_places.stp needs, on the host.
set -e

gcc -O1 -pie -fPIE -Wl,--build-id=0x0123456789abcdef "$FIXTURES/places.c" -o places_pie
gcc -O1 -no-pie -Wl,--build-id=none "$FIXTURES/places.c" -o places_fixed
for program in places_pie places_fixed; do
	nm "$program" | awk '$3 ~ /^(constants|counter|main|zeros)$/ { print $1, $3 }'
done >places.expected
