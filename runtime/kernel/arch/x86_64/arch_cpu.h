/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <linux/types.h>

/* Whether that leaves it at 0 or below. One instruction, where the compiler makes four. */
static __always_inline bool count_down(s32 *counter, s32 step)
{
	bool is_spent;

	asm("subl %[step], %[counter]"
	    : [counter] "+m"(*counter), "=@ccle"(is_spent)
	    : [step] "ir"(step));
	return is_spent;
}
