/* The kernel's own table of symbols, which a stripped image still has. */
#pragma once

#include "lib/debuginfo/binary.h"

/* Finds the table in the image's .rodata. Gives none if its layout is not understood. */
symbol_list kallsyms_decode(struct arena *arena, const uint8_t *bytes, size_t size);
/* From /proc/kallsyms, and so at the addresses of this boot. Gives none if they are hidden. */
symbol_list kallsyms_read_running(struct arena *arena);
