/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's own table of symbols, which a stripped image still has. */
#pragma once

#include "lib/elf/binary.h"

/*
 * Decodes the table in an image's .rodata. `text_address` is that of its .text. The list is empty
 * if the table's layout is not understood.
 */
symbol_list kallsyms_decode(struct arena *arena, const struct arch *arch,
			    const struct section *rodata, uint64_t text_address);
/*
 * Reads /proc/kallsyms, without the modules. The list is empty if the addresses are hidden. They
 * are those of this boot if `text_address` is 0, and are otherwise moved back by the KASLR offset,
 * to match an image whose .text is there.
 */
symbol_list kallsyms_read_running(struct arena *arena, const struct arch *arch,
				  uint64_t text_address);
