#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_hostile_files.stp needs, on the host.
set -e

mkdir hostile
cd hostile
gcc -O2 -g "$FIXTURES/stacks.c" -o whole
gcc -O2 "$FIXTURES/map_as_code.c" -o map_as_code
objcopy --only-keep-debug whole secret.debug
for name in fifo device secret; do strip whole -o $name; done
for name in shortened execute_only sparse_map foreign_map; do objcopy -g whole $name; done

# A program whose debuginfo inflates to 400 MB, and a file that inflates to 600 MB.
truncate -s 400M zeros
objcopy --update-section .debug_info=zeros whole large
objcopy --compress-debug-sections=zlib large bomb
head -c 10M zeros | gzip >part
for _ in $(seq 60); do cat part; done >zeros.gz
rm zeros large part

# A root folder with a stripped program and its debug file.
mkdir -p box/bin box/usr/lib/debug/bin
gcc -O2 -static "$FIXTURES/stacks.c" -o boxed 2>/dev/null
objcopy --only-keep-debug boxed box/usr/lib/debug/bin/boxed.debug
strip boxed -o box/bin/boxed
rm boxed
