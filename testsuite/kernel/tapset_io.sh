#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs tapset_io.stp in the guest.

printf 'ab\nlast' | spile-run "$MODULE" -o io.out -S 1 \
	-c "sh -c 'sleep 1; cd /proc/systemtap/tapset_io; cat __prometheus data.json metadata.json'" >io.served

# Five lines are for Prometheus. A real parser reads the two JSON documents after them.
head -5 io.served
tail -n +6 io.served | /usr/bin/python3 -c '
import json, sys
data, metadata = sys.stdin.read().split("}\n{")
print(json.loads(data + "}"), json.loads("{" + metadata), sep="\n")'

cat io.out.0
echo '(next)'
cat io.out.1
