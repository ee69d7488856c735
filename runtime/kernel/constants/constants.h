/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of system call constants. */
#pragma once

#include "runtime/common/syscall_table.h"
#include "runtime/common/writer.h"

#include <linux/types.h>

/* Writes names joined by "|", and what has no name as a number. */
void spile_write_symbols(struct spile_writer *writer, enum spile_argument_kind kind, u64 value);

/* Returns NULL for a number that has no name. */
const char *spile_errno_name(u64 number);
