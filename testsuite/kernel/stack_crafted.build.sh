#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds what stack_crafted.stp needs, on the host.
set -e

gcc -O2 "$FIXTURES/stacks.c" -o crafted

# Each byte that could be a DW_CFA_def_cfa_offset becomes a DW_CFA_def_cfa_expression.
objcopy -O binary -j .eh_frame crafted frames.bin
tr '\016' '\017' <frames.bin >noise.bin
objcopy --update-section .eh_frame=noise.bin crafted
