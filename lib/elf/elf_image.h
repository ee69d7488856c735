/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small questions about an ELF file that is held in memory, which need no struct binary. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the section as a slice of `image`, or NULL if it is absent or `image` is not ELF. */
GBytes *elf_image_section(GBytes *image, const char *name);

/* The bytes that the image's sections take once it is loaded. */
uint64_t elf_image_loaded_size(GBytes *image);

/* The names of the undefined symbols, and of the defined global ones. They point into `image`. */
GPtrArray *elf_image_imports(GBytes *image);
GPtrArray *elf_image_definitions(GBytes *image);

/* The build id in hexadecimal, or "" if there is none. To be freed. */
char *elf_image_build_id(GBytes *image);
/* What tells a file from its other builds: its build id, or else a digest of it. To be freed. */
char *elf_image_identity(GBytes *image);
/*
 * The build id in a file of bare notes, such as /sys/kernel/notes. It is "" if there is none, and
 * NULL if the file cannot be read. To be freed.
 */
char *notes_file_build_id(const char *path);

/* Spells a build id in hexadecimal. To be freed. */
char *build_id_as_text(const uint8_t *bytes, ssize_t size);

struct Elf;

/* As elf_image_build_id(), for a file that libelf has open. */
char *elf_build_id(struct Elf *elf);
/* The size of a section in the file, or 0 if there is none. */
uint64_t elf_section_size(struct Elf *elf, const char *name);
