// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit c435e608cf59 renamed rdmsrl(). */
#include <asm/msr.h>

void check(u64 *value)
{
	rdmsrq(MSR_FS_BASE, *value);
}
