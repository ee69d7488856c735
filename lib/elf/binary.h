/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A binary is a kernel, a module, a program or a library, together with its debug file. This header
 * opens binaries and owns them. Others read them: sections.h, symbols.h and functions.h here, and
 * lib/dwarf/ and lib/kernel/ above.
 *
 * Every address is a link-time one. Each part of a binary is read on first use, is kept in its
 * struct, and lasts as long as the set that the binary belongs to.
 */
#pragma once

#include "lib/arch/arch.h"
#include "lib/elf/sections.h"
#include "lib/elf/symbols.h"

enum binary_kind {
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_USER /* a program or a library */
};

struct binary {
	enum binary_kind kind;
	const char *name; /* "kernel", a module's name, or a path */
	/* The kernel's is "" until it is opened, and after that if it has no file. */
	const char *path;
	struct binary_set *set;
	struct arena *arena; /* the set's */
	/* The set's processor at first, and the file's own once it is open. */
	const struct arch *arch;
	GError *failure; /* why the ELF file cannot be read */

	/* The open file: binary.c and debug_search.c. */
	bool opened;
	int descriptor; /* the caller's, to read in place of the path; or -1 */
	struct Dwfl *session;
	struct Dwfl_Module *module;
	struct Elf *elf;
	const char *build_id;
	const struct debug_file_access *debug_file_access; /* NULL unless there is a descriptor */
	string_list debug_paths; /* debug files to try before the usual places */
	const char *rejected_debug_file; /* one that was found and not used, and why; or NULL */
	bool is_debug_file; /* the caller has opened one in place of a binary that is gone */
	bool debug_paths_listed, debug_file_is_missing, has_alt_file;

	/* binary_has_dwarf() sets these. */
	bool dwarf_tried;
	struct Dwarf *dwarf;
	uint64_t dwarf_bias; /* added to an address in the DWARF, it gives the binary's */
	const char *dwarf_problem; /* why there is no DWARF, and what to install */
	const char *alt_problem; /* why the DWARF lacks the part that dwz moved away, or NULL */

	/* What the readers keep: those of lib/elf/, then lib/dwarf/, and then lib/kernel/. */
	bool segments_read, symbols_read, functions_read, go_table_tried;
	LIST(struct code_segment) segments;
	symbol_list symbols, functions;
	struct fde_index *fde_index;
	const struct go_table *go_table;
	GHashTable *overloads;
	const struct got_slot_list *got_slots;
	const struct mark_table *marks;

	struct split_dwarf *split;
	struct dwarf_index *index;
	struct dwarf_enums *enums;
	struct ctype_source *dwarf_types;

	bool btf_tried;
	struct ctype_source *btf_types;
	struct unsafe_code *unsafe;
};

/* How a kernel and its modules differ from plain ELF files. lib/kernel/kernel.c fills this in. */
struct kernel_hooks {
	/* Sets the kernel's path and its debug_paths, just before it is opened. */
	bool (*locate)(struct binary *kernel, GError **error);
	/* Sets a module's debug_paths, when its debug file is first wanted. */
	void (*list_debug_paths)(struct binary *module);
	/* Sets the kernel's symbols. */
	void (*read_symbols)(struct binary *kernel);
	/* Returns the dwarf_problem of a kernel or a module that has no debug file. */
	const char *(*explain_missing_dwarf)(const struct binary *binary);
	/* Returns the types in the BTF of the kernel or a module, or NULL. */
	struct ctype_source *(*btf)(struct binary *binary, GError **error);
};

struct binary_cleanup {
	GDestroyNotify function;
	void *data;
};

struct binary_set {
	struct arena *arena;
	LIST(struct binary *) all;
	LIST(struct binary_cleanup) cleanups;

	/* kernel_binary_set_create() sets these. They are NULL in a set of programs alone. */
	struct release *release;
	const struct arch *arch; /* a file for any other processor is refused */
	struct binary *kernel;
	const struct kernel_hooks *kernel_hooks;
};

/* Makes an empty set, for programs and libraries. The arena must outlive it. */
struct binary_set *binary_set_create(struct arena *arena);
void binary_set_destroy(struct binary_set *set);
/* Has binary_set_destroy() call the function, before all that were given earlier. */
void binary_set_on_destroy(struct binary_set *set, GDestroyNotify function, void *data);

/* Returns the binary of that kind and path, adding it if it is new. Nothing is read yet. */
struct binary *binary_set_add(struct binary_set *set, enum binary_kind kind, const char *name,
			      const char *path);
/*
 * Adds a program or a library that is open already, and whose path may lead elsewhere by now. Its
 * debug files are opened only through `access`. Nothing is read yet.
 */
struct binary *binary_set_add_open(struct binary_set *set, const char *path, int descriptor,
				   const struct debug_file_access *access);

/* Reads and checks the ELF headers. A later call only repeats the result. */
bool binary_open(struct binary *binary, GError **error);
/* The build id of an open binary in hexadecimal, or "" if it has none. */
const char *binary_build_id(struct binary *binary);
/* Looks for an open binary's DWARF. If there is none, `dwarf_problem` says why. */
bool binary_has_dwarf(struct binary *binary);
/* The types in the binary's BTF. NULL if it has none, as no program has. It need not be open. */
struct ctype_source *binary_btf(struct binary *binary);
