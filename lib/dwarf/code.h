/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places in a binary's code, by the names that scripts give them, and the variables seen from
 * there. */
#pragma once

#include "lib/elf/binary.h"

struct code_query {
	const char *function; /* these three may have wildcards */
	const char *file; /* NULL for any */
	const char *label; /* NULL unless labels are wanted */
	const char *lines; /* such as "7", "7,9-12" or "*"; NULL for the function's entry */
	bool lines_are_relative;
	bool wants_statements; /* at the lines themselves, and not the functions that hold them */
	bool takes_nearest_line;
	bool skips_inlined, skips_calls, skips_unexported;
	bool wants_first_instruction; /* as a return probe must, even if a prologue follows */
	bool uses_symbols_only;
	bool skips_repeats; /* one place will do for each name, file and line */
	const char *callee; /* NULL unless the functions that it calls are wanted */
	uint32_t callee_depth;
};

struct code_place {
	struct binary *binary;
	uint64_t address;
	const char *function;
	const char *file; /* NULL with no DWARF */
	uint32_t line;
	const char *label;
	const struct code_place *caller; /* for a callee */
	uint64_t return_address; /* for a callee that is really called */
	uint64_t entry, outer; /* as in struct index_row, or 0 */
	bool is_inlined;
	bool at_entry; /* the first instruction of a function that is called */
};

typedef LIST(struct code_place) place_list;

/* Splits "function@file:lines" into the query. */
bool code_query_parse(struct arena *arena, const char *text, struct code_query *query,
		      GError **error);

/* The binary must be open. If nothing matches, the error says why. */
place_list code_find(struct binary *binary, const struct code_query *query, GError **error);
/* The function and the line that hold an address, as far as they are known. */
struct code_place code_place_at(struct binary *binary, uint64_t address);
/* Whether the debuginfo or the symbols show that an instruction starts there. */
bool code_starts_statement(const struct code_place *place);
/* The first instruction of the function whose frame the place runs in. */
uint64_t code_outer_start(const struct code_place *place);

struct code_variables {
	c_variable_list all; /* the parameters, and then the locals from the outermost block in */
	struct c_variable result; /* with no name if the function returns nothing */
	const char *problem; /* why none are known, or NULL */
};

struct code_variables code_variables_at(const struct code_place *place);
/* Such as "it can be read at lines 7, 9", or NULL. */
const char *code_readable_lines(const struct code_place *place, const struct c_variable *variable);
/* `file` and `from` may be NULL. One that `from` can see comes before any other. */
bool code_find_global(struct binary *binary, const char *name, const char *file,
		      const struct code_place *from, struct c_variable *found);

/* For code_search.c and code_lines.c. */
bool file_matches(const char *pattern, const char *path);
bool place_last_line_reaches(const struct code_place *function, uint32_t line);
void place_skip_prologue(struct code_place *function);
void place_add_statements(const struct code_place *function, const struct code_query *query,
			  place_list *found, GString *nearby);
void place_add_labels(const struct code_place *function, const char *pattern, place_list *found);
void place_add_callees(const struct code_place *function, const struct code_query *query,
		       place_list *found);
