/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's own table of symbols, which a stripped image still has. */
#pragma once

#include "lib/elf/binary.h"

/* Finds the table in the image's .rodata. Gives none if its layout is not understood.
 * `text_address` is that of the image's .text. */
symbol_list kallsyms_decode(struct arena *arena, const struct arch *arch,
			    const struct section *constants, uint64_t text_address);
/*
 * From /proc/kallsyms. Gives none if the addresses are hidden. They are those of this boot, unless
 * `text_address` is not 0: then they are moved back to match the image.
 */
symbol_list kallsyms_read_running(struct arena *arena, const struct arch *arch,
				  uint64_t text_address);
