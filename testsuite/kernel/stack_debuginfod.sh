#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs stack_debuginfod.stp in the guest.

busybox httpd -p 127.0.0.1:8002 -h web
export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=/tmp/fetched
spile-run "$MODULE" -c './served plain' | sed -E 's/^_start;.*;main;/START;/; s/;[^;]*getppid$//'

unset DEBUGINFOD_URLS
echo "stacks with unnamed frames: $(spile-run "$MODULE" -c 'dash -c :' | grep -c 'dash+0x')"
