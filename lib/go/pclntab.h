/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the table of functions that every Go program has, its "pclntab". Go's runtime needs it for
 * tracebacks and for garbage collection, so stripping leaves it in. It gives each function's name
 * and extent, the source line of each instruction, and the calls that were inlined.
 *
 * The table may be hostile. Every read is checked against the region that it falls in, and the
 * work on a function is bounded by the size of its code. Whatever does not add up is left out.
 * Texts point into the regions, which must outlive the table.
 */
#pragma once

#include "lib/base/arena.h"

/* A part of the program as it is once loaded at its link-time address, with relocations applied. */
struct go_region {
	uint64_t address, size;
	const uint8_t *bytes;
	bool is_code, is_writable;
};
typedef LIST(struct go_region) go_region_list;

/* Each format is named for the first release that wrote it. */
enum go_format {
	GO_FORMAT_1_2,
	GO_FORMAT_1_16,
	GO_FORMAT_1_18,
	GO_FORMAT_1_20,
};

struct go_table;

/*
 * Finds the table through the runtime's own pointer to it, since an external linker merges its
 * section into others. `section` is the address of that section, or 0. Returns NULL if there is no
 * table that can be read.
 */
const struct go_table *go_table_find(struct arena *arena, go_region_list regions, uint64_t section);
enum go_format go_table_format(const struct go_table *table);
uint32_t go_table_function_count(const struct go_table *table);

struct go_function {
	const char *name;
	uint64_t start, end;
	uint32_t arguments_size; /* the room in the caller's frame for its arguments and results */
	/* The compiler made it to call another function, as for a method value or another ABI. */
	bool is_wrapper;
	uint64_t record; /* for the table's own use */
};

/* These find a function by its place in the order of addresses, and by an address in it. */
bool go_function_numbered(const struct go_table *table, uint32_t number,
			  struct go_function *function);
bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function);
/* The source file of its first instruction, or NULL. */
const char *go_function_file(const struct go_table *table, const struct go_function *function);

/* From `start` on, the stack pointer is `size` bytes below where it was at the function's entry. */
struct go_frame_size {
	uint64_t start;
	uint32_t size;
};
typedef LIST(struct go_frame_size) go_frame_size_list;

/* In the order of their addresses. It is empty for a function that the table says nothing of. */
go_frame_size_list go_frame_sizes(const struct go_table *table, const struct go_function *function,
				  struct arena *arena);

/* A call that was inlined into a function, or into another such call. */
struct go_inlined_call {
	const char *name;
	int32_t parent; /* the index of the call that holds it, which is lower; or -1 */
	/*
	 * An instruction with the position of the call. It is a no-op that runs once for each call,
	 * unless the compiler could use another instruction of that line.
	 */
	uint64_t mark;
	uint64_t start; /* the lowest address of its code and that of the calls in it, or 0 */
	bool is_wrapper;
};

/* A run of instructions, and the innermost call that they belong to, or -1. */
struct go_inlined_run {
	uint64_t start, end;
	int32_t call;
};

struct go_inline_tree {
	LIST(struct go_inlined_call) calls;
	LIST(struct go_inlined_run) runs; /* in the order of their addresses */
};

/* Returns false if the function may have inlined calls that cannot be read. */
bool go_read_inline_tree(const struct go_table *table, const struct go_function *function,
			 struct arena *arena, struct go_inline_tree *tree);
/* The innermost call at an address, or -1. */
int32_t go_inlined_call_at(const struct go_inline_tree *tree, uint64_t address);

struct go_frame {
	const char *function;
	const char *file; /* NULL if it is not known */
	uint32_t line;
};
typedef LIST(struct go_frame) go_frame_list;

/* Names an address: the inlined calls there, the innermost first, and then their function. */
go_frame_list go_frames_at(const struct go_table *table, uint64_t address, struct arena *arena);
