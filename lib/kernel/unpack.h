/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compressed kernel images and modules. */
#pragma once

#include "lib/arch/arch.h"

/* Reads a module, decompressed if need be. */
GBytes *unpack_module(const char *path, GError **error);
/* Returns the vmlinux ELF file inside a bootable image for that processor. */
GBytes *unpack_kernel_image(const struct arch *arch, const char *path, GError **error);
