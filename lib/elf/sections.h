/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's sections and segments, and the bytes in them. The binary must be open. */
#pragma once

#include "lib/base/arena.h"

struct binary;

struct section {
	const char *name;
	uint64_t address, size, file_offset;
	const uint8_t *bytes; /* NULL if the file does not hold them */
	size_t number; /* its index among the section headers */
	bool is_code;
};

/* An executable PT_LOAD segment. */
struct code_segment {
	uint64_t address, offset, size;
};

/* These fill `section`, or return false if there is none. Only a loaded one is found by address. */
bool binary_section_named(struct binary *binary, const char *name, struct section *section);
bool binary_section_at(struct binary *binary, uint64_t address, struct section *section);

/* These read the file's initial data. They return 0 and NULL where the file holds none. */
uint64_t binary_read_pointer(struct binary *binary, uint64_t address);
const char *binary_read_string(struct binary *binary, uint64_t address);

/* These convert between addresses and file offsets, and return false outside the code segments. */
bool binary_offset_of(struct binary *binary, uint64_t address, uint64_t *offset);
bool binary_address_of(struct binary *binary, uint64_t offset, uint64_t *address);

/* The ELF header's e_entry. */
uint64_t binary_entry_point(struct binary *binary);
/* The address at which the start of the file is mapped. */
uint64_t binary_first_address(struct binary *binary);
