/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's functions, for naming the frames of a stack. The binary must be open. */
#pragma once

#include "lib/elf/binary.h"

/*
 * The symbols in its code segments and the stubs of its PLT, in the order of their addresses. Each
 * has a size, aliases are left out, and the names are not demangled.
 */
symbol_list binary_functions(struct binary *binary);
/* The function that holds the address, or NULL. */
const struct symbol *binary_function_at(struct binary *binary, uint64_t address);
