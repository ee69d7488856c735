/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the kernel's constants, such as the flags of system calls. */
#pragma once

#include "runtime/common/syscall_table.h"
#include "runtime/common/writer.h"

#include <linux/types.h>

/* Writes a value as the names of its set, joined by "|", and what has no name as a number. */
void spile_write_constant(struct spile_writer *writer, enum spile_argument_kind kind, u64 value);

/* Returns the name of a positive error number, or NULL if it has none. */
const char *spile_errno_name(u64 number);
