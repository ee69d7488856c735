#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_semaphores.stp needs, on the host.
set -e

cc -O2 -fPIC -c "$FIXTURES/gated.c" -o gate.o
cc -O2 -fPIC -c "$FIXTURES/gated.c" -o gate_bss.o -DPLACE=used
for linker in bfd gold lld mold; do
	cc gate.o -fuse-ld=$linker -o gated_$linker
	cc gate.o -fuse-ld=$linker -shared -o gated_$linker.so
done
cc gate.o -fuse-ld=lld -no-pie -Wl,-z,norelro -o gated_norelro
cc gate.o -fuse-ld=lld -static -o gated_static 2>/dev/null
cc gate_bss.o -o gated_bss
cc gate_bss.o -shared -o gated_bss.so
ln -f gated_lld gated_lld_hard_link
ln -sf gated_lld gated_lld_symbolic_link
