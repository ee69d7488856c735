/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table that spile-run hands to the module for each file that a stack may pass through. */
#pragma once

#include "lib/elf/binary.h"

/*
 * Builds the table, whose layout is in runtime/common/stack.h, with the parts that `needs` asks
 * for. `binary` is open, or NULL for a file that cannot be read, whose table then holds only
 * `path`. For the kernel, `kernel_start` is where its code starts in this boot, and for any other
 * file it is 0. `warning` is set if the file holds a Python interpreter that cannot be read.
 */
GBytes *unwind_table_build(struct binary *binary, const char *path, uint32_t needs,
			   uint64_t kernel_start, GError **warning);
