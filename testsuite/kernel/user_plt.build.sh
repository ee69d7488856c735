#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what user_plt.stp needs, on the host: one program for each form of stub.
set -e

cc -O2 -fcf-protection -c "$FIXTURES/imports.c" -o imports.o
cc imports.o -o stubs_bfd -fuse-ld=bfd
cc imports.o -o stubs_ibt -fuse-ld=bfd -Wl,-z,ibtplt
cc imports.o -o stubs_gold -fuse-ld=gold
cc imports.o -o stubs_lld -fuse-ld=lld
cc imports.o -o stubs_mold -fuse-ld=mold
cc imports.o -o stubs_retpoline -fuse-ld=lld -Wl,-z,retpolineplt
cc imports.o -o stubs_retnow -fuse-ld=lld -Wl,-z,retpolineplt,-z,now
