/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a Go program says of itself, even when it is stripped. The binary must be open. */
#pragma once

#include "lib/elf/binary.h"
#include "lib/go/pclntab.h"

/* Whether Go's linker made the binary, or the Go part of it. */
bool binary_is_go(struct binary *binary);
/* The table of its Go functions, or NULL if it has none that can be read. */
const struct go_table *binary_go_table(struct binary *binary);
/* Whether the address is in a function of that table, and not in the C of a mixed program. */
bool binary_has_go_at(struct binary *binary, uint64_t address);
/* Appends the table's functions to `symbols`, unless the program's own symbols are there. */
void binary_add_go_symbols(struct binary *binary, symbol_list *symbols);
