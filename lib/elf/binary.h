/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A kernel, a module, a program or a library, with whatever describes it. Addresses are those of
 * link time. Everything is read on first use, and lasts as long as the set of binaries.
 */
#pragma once

#include "lib/ctypes/ctype.h"
#include "lib/kernel/release.h"

enum binary_kind {
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_USER
};

struct symbol {
	const char *name;
	uint64_t address, size;
	bool is_code, is_global;
	bool is_indirect; /* an IFUNC, whose address is that of its resolver */
};

typedef LIST(struct symbol) symbol_list;

struct code_segment {
	uint64_t address, offset, size;
};

struct binary {
	enum binary_kind kind;
	const char *name; /* "kernel", a module's name, or a path */
	const char *path;
	struct binary_set *set;
	struct arena *arena;
	GError *failure; /* why its ELF file cannot be read */

	/* For the files of this folder. */
	bool opened, dwarf_tried, symbols_read, btf_tried, segments_read, functions_read;
	bool debug_paths_listed;
	int descriptor; /* the caller's, to read in place of the path; or -1 */
	const struct debug_file_access *debug_file_access; /* with a descriptor */
	bool debug_file_is_missing;
	LIST(struct code_segment) segments;
	struct Dwfl *session;
	struct Dwfl_Module *module;
	struct Elf *elf;
	struct Dwarf *dwarf;
	uint64_t dwarf_bias;
	const char *build_id;
	string_list debug_paths; /* tried before the usual places */
	const char *dwarf_problem;
	symbol_list symbols, functions;
	struct dwarf_index *index;
	struct ctype_source *dwarf_types, *btf_types;
	struct unsafe_code *unsafe;
	struct fde_index *fde_index;
};

struct binary_set {
	struct arena *arena;
	struct release *release;
	LIST(struct binary *) all;
	struct binary *kernel;
};

struct binary_set *binary_set_create(struct arena *arena, struct release *release);
void binary_set_destroy(struct binary_set *set);

/* Returns the one of that path, adding it if it is new. Nothing is read yet. */
struct binary *binary_set_add(struct binary_set *set, enum binary_kind kind, const char *name,
			      const char *path);
/* For a program or a library that is open already, and whose path may lead elsewhere by now. Its
 * debug files are opened only through `access`. Nothing is read yet. */
struct binary *binary_set_add_open(struct binary_set *set, const char *path, int descriptor,
				   const struct debug_file_access *access);
/* Reads its ELF headers. */
bool binary_open(struct binary *binary, GError **error);

/* The rest need it open. The build id is in hexadecimal, or "" if there is none. */
const char *binary_build_id(struct binary *binary);
/* If false, `dwarf_problem` says why, and what to install. */
bool binary_has_dwarf(struct binary *binary);

/* In the order of their addresses. */
symbol_list binary_symbols(struct binary *binary);
const struct symbol *binary_find_symbol(struct binary *binary, const char *name);
uint32_t symbols_up_to(symbol_list symbols, uint64_t address);
/* The first of the symbols that are last at or below the address, or NULL. */
const struct symbol *binary_symbol_before(struct binary *binary, uint64_t address);

/* Whether it takes the symbol from elsewhere, or has it. */
bool binary_mentions(struct binary *binary, const char *name);

uint64_t binary_entry_point(struct binary *binary);
/* The address at which the start of the file is mapped. */
uint64_t binary_first_address(struct binary *binary);

struct section {
	const char *name;
	uint64_t address, size, file_offset;
	const uint8_t *bytes; /* NULL if the file does not hold them */
	size_t number;
	bool is_code;
};

bool binary_section_named(struct binary *binary, const char *name, struct section *section);
bool binary_section_at(struct binary *binary, uint64_t address, struct section *section);

/* What is at an address before anything has run. They give 0 and NULL where there is nothing. */
uint64_t binary_read_pointer(struct binary *binary, uint64_t address);
const char *binary_read_string(struct binary *binary, uint64_t address);

/* Looks in BTF, and then in DWARF. Returns NULL if there is none, and offers the names that there
 * are. */
struct ctype *binary_find_type(struct binary *binary, const char *name,
			       struct suggestion *suggestion);
