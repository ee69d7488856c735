// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit 46d28947d987 put a type in each exception-table entry, in place of a handler. */
#include <asm/extable_fixup_types.h>

const int type = EX_TYPE_DEFAULT;
