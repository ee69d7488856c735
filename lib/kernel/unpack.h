/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compressed kernel images and modules. */
#pragma once

#include <glib.h>

/* Reads a module, decompressed if need be. */
GBytes *unpack_module(const char *path, GError **error);
/* Returns the vmlinux ELF file inside a bootable x86 image. */
GBytes *unpack_kernel_image(const char *path, GError **error);
