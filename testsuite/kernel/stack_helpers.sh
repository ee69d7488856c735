#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_helpers.stp in the guest.

as_user() {
	setpriv --reuid=1000 --regid=1001 --groups=1002 "$@"
}

./silent_server
cp unserved /tmp
seen=/dev/shm/helpers_seen
: >$seen
SECRET=password DEBUGINFOD_URLS=http://127.0.0.1:8003 DEBUGINFOD_TIMEOUT=3 DEBUGINFOD_CACHE_PATH=/tmp/unfetched \
	spile-run -s 1 "$MODULE" >$seen &
tracer=$!
until [ -s $seen ]; do sleep 0.2; done
as_user /tmp/unserved plain
until grep -qs 'unserved+0x' $seen; do sleep 0.5; done

# The helper is the one process whose file system user is 1000.
helper=$(dirname "$(grep -l '^Uid:.*[[:space:]]1000$' /proc/[0-9]*/status 2>/dev/null | head -1)")
grep -E '^(Gid|Groups|CapPrm|CapEff|NoNewPrivs):' "$helper/status" | tr "\t" " " |
	sed -E 's/ $//; s/^Gid: (\w+) (\w+) (\w+) /Gid: real=\1 effective=\2 saved=\3 fs=/'
echo "secrets in its environment: $(grep -c password "$helper/environ")"
readlink "$helper"/fd/* | sed 's/[0-9]\+/N/' | sort -u
echo "mappings of the control file: $(grep -c /proc/spile "$helper/maps")"
as_user sh -c "kill -STOP ${helper#/proc/}" 2>&1 | head -1

kill -BUS "${helper#/proc/}"
as_user /tmp/unserved 1
kill -TERM $tracer
wait $tracer
echo "status $?"
echo "timer hits printed: $(grep -c '^ *39$' $seen)"
rm $seen
