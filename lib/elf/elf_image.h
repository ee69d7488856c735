/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An ELF file held in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the section as a slice of `image`, or NULL if it is absent or `image` is not ELF. */
GBytes *elf_image_section(GBytes *image, const char *name);

/* The bytes that its sections take once it is loaded. */
uint64_t elf_image_loaded_size(GBytes *image);

/* The symbols that `image` needs from elsewhere, pointing into it. */
GPtrArray *elf_image_imports(GBytes *image);

/* In hexadecimal, or "" if it has none. To be freed. */
char *elf_image_build_id(GBytes *image);
/* What tells a file from its other builds: its build id, or else a digest of it. To be freed. */
char *elf_image_identity(GBytes *image);
/* The build id in a file of bare notes, as the running kernel gives them, or NULL. To be freed. */
char *notes_file_build_id(const char *path);

/* In hexadecimal. To be freed. */
char *build_id_as_text(const uint8_t *bytes, ssize_t size);

struct Elf;

char *elf_build_id(struct Elf *elf);
uint64_t elf_section_size(struct Elf *elf, const char *name);
