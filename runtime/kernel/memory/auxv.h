/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The auxiliary vector that a process was started with. Reading it takes no lock. */
#pragma once

#include <linux/auxvec.h>
#include <linux/kernel.h>
#include <linux/mm_types.h>

/* Returns the value of an entry such as AT_BASE, or 0. A 32-bit program's has another form. */
static inline u64 auxv_value(const struct mm_struct *memory, u64 type)
{
	for (u32 i = 0; i + 1 < ARRAY_SIZE(memory->saved_auxv) && memory->saved_auxv[i]; i += 2)
		if (memory->saved_auxv[i] == type)
			return memory->saved_auxv[i + 1];
	return 0;
}
