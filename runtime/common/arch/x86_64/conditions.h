/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The conditions that the translator gives to arch_condition_holds(). Those below 16 are the
 * condition codes in a jump's opcode, whose lowest bit negates them.
 */
#pragma once

enum {
	X86_64_CONDITION_MASK = 15,
	X86_64_ALWAYS = 16,
};
