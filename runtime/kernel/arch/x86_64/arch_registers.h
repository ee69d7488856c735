/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a probe saved, by DWARF's numbers. Part of script.h, so with no kernel header.
 */
#pragma once

#include "runtime/common/types.h"

/* Gives the register's place in a struct pt_regs. */
static inline __attribute__((always_inline)) uint64_t *spile_register_in(void *registers,
									 int64_t number)
{
	static const uint8_t words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16 };

	return (uint64_t *)registers + words[number];
}
