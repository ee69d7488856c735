#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what tapset_block_and_cache.stp needs, on the host.
set -e

mkdir block_and_cache
seq 20000 >block_and_cache/data
mkfs.ext4 -q -b 4096 -O ^has_journal -d block_and_cache block_and_cache.img 1M >/dev/null
