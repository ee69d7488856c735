/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the dynamic loader reads of a program or a library. The binary must be open. */
#pragma once

#include "lib/elf/binary.h"

#include <gelf.h>

/* Finds the first segment of a type such as PT_TLS. */
bool binary_find_segment(struct binary *binary, uint32_t type, GElf_Phdr *segment);
/* The path in PT_INTERP, or NULL. */
const char *binary_interpreter(struct binary *binary);
/* False for a library, even one that can be run too, as libc can. */
bool binary_is_program(struct binary *binary);
/* Whether a DT_NEEDED entry matches the pattern. */
bool binary_needs(struct binary *binary, const char *pattern);

/* The first bytes of a build id, by which the file can be told in a process's memory. */
struct loaded_build_id {
	uint64_t address; /* 0 if the file has none that is loaded */
	uint64_t word;
};

struct loaded_build_id binary_loaded_build_id(struct binary *binary);

/*
 * The GOT slot through which a library reaches its own variable at that address, or 0. The loader
 * points it elsewhere if the program has a copy of the variable, or an earlier file defines it too.
 */
uint64_t binary_variable_slot(struct binary *binary, uint64_t address);

/* Finds an STT_TLS symbol. Its `address` is an offset in the file's TLS block. */
bool binary_find_tls_symbol(struct binary *binary, const char *name, struct symbol *found);
