/* An ELF file held in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the section as a slice of `image`, or NULL if it is absent or `image` is not ELF. */
GBytes *elf_image_section(GBytes *image, const char *name);

/* The symbols that `image` needs from elsewhere, pointing into it. */
GPtrArray *elf_image_imports(GBytes *image);
