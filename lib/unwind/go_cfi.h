/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Call frame information for Go's functions, which have none in .eh_frame. */
#pragma once

#include "lib/elf/binary.h"

/* Returns entries in the form of an .eh_frame, with absolute addresses. It is empty unless the
 * binary is in Go. */
GByteArray *go_cfi_build(struct binary *binary);
