/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds places in a binary's code by the names that scripts give them, and the variables that are
 * visible there. DWARF is used where there is any, and otherwise the symbols and BTF.
 */
#pragma once

#include "lib/elf/binary.h"

/* What a probe point such as function("read*@fs/file.c:10-20").call asks for. */
struct code_query {
	const char *function; /* this, `file` and `label` may have wildcards */
	const char *file; /* NULL for any */
	const char *label; /* NULL unless labels are wanted */
	const char *lines; /* such as "7", "7,9-12" or "*"; NULL for the function's entry */
	bool lines_are_relative; /* they count from the function's first line, as in "f@file+3" */
	/* The lines themselves are wanted, and not the functions that hold them. */
	bool wants_statements;
	/* .nearest: a line with no statement gives way to the next that has one. */
	bool takes_nearest_line;
	bool skips_inlined, skips_calls, skips_unexported; /* as for .call, .inline and .exported */
	bool wants_first_instruction; /* no prologue is skipped, as a return probe needs */
	bool is_wildcard; /* the function's name is a pattern */
	bool uses_symbols_only; /* DWARF is not read even if there is some */
	bool skips_repeats; /* one place will do for each name, file and line */
	const char *callee; /* NULL unless the functions that it calls are wanted */
	uint32_t callee_depth; /* how many levels of calls to follow */
	const char **warning; /* where to put a doubt about what the name means, or NULL */
};

/* An instruction that leads to a place without being an arrival that counts: see entries.h. */
struct repeat {
	uint64_t address;
	uint8_t condition; /* under which it leads there, as arch_condition_holds() takes it */
};

typedef LIST(struct repeat) repeat_list;

/* One address that a query matched. */
struct code_place {
	struct binary *binary;
	uint64_t address;
	const char *function;
	const char *file; /* NULL with no DWARF */
	uint32_t line;
	const char *label;
	/* For a callee, the function that calls it; otherwise NULL. */
	const struct code_place *caller;
	uint64_t return_address; /* for a callee that is not inlined, where that call returns to */
	/*
	 * The ids of the function's DIE, and of the out-of-line function's that holds its code.
	 * Both are 0 with no DWARF.
	 */
	uint64_t die, outer;
	bool is_inlined;
	bool at_entry; /* the address is an out-of-line function's first instruction */
	/*
	 * For an entry that DWARF does not name, the one that it does; otherwise NULL. A variable
	 * may be described only there. `is_moved` says that this one is probed in its stead.
	 */
	const struct code_place *described;
	bool is_moved;
	repeat_list repeats;
	const char *doubt; /* why the function's count may be wrong, or NULL */
};

typedef LIST(struct code_place) place_list;

/* Splits "function@file:lines" into the query. */
bool code_query_parse(struct arena *arena, const char *text, struct code_query *query,
		      GError **error);

/* Finds the places that match in an open binary. If there are none, the error says why. */
place_list code_find(struct binary *binary, const struct code_query *query, GError **error);
/* The function and the line that hold an address, as far as they are known. */
struct code_place code_place_at(struct binary *binary, uint64_t address);
/* Whether the line table or a symbol shows that an instruction starts at the place. */
bool code_starts_statement(const struct code_place *place);
/* The first instruction of the function whose frame the place runs in. */
uint64_t code_outer_start(const struct code_place *place);

struct code_variables {
	c_variable_list all; /* the parameters, and then the locals from the outermost block in */
	struct c_variable result; /* with no name if the function returns nothing */
	/* Go's later results, from "return2" on, and all of its results by their own names. */
	c_variable_list later_results, named_results;
	const char *problem; /* why none are known, or NULL */
};

/* The variables that are in scope at a place, each with its pieces or its problem. */
struct code_variables code_variables_at(const struct code_place *place);
/* A hint for a variable that is optimised away, such as "it can be read at lines 7, 9", or NULL. */
const char *code_readable_lines(const struct code_place *place, const struct c_variable *variable);
/*
 * Finds a global or a static variable. `file` is a pattern for its source file. Without one, a
 * static variable is found from the place `from` only if both are in one unit. Both may be NULL.
 */
bool code_find_global(struct binary *binary, const char *name, const char *file,
		      const struct code_place *from, struct c_variable *found);

/* Whether the pattern matches the path, or what follows one of its slashes. NULL matches any. */
bool file_matches(const char *pattern, const char *path);

/* The rest is what code_lines.c does for code_search.c. */

/* Whether the function has a statement at the line or after it. */
bool place_last_line_reaches(const struct code_place *function, uint32_t line);
/* Moves a place past the prologue, if only that puts the parameters where DWARF says. */
void place_skip_prologue(struct code_place *function);
/* Appends the statements at the query's lines. If a line has none, `nearby` names the nearest. */
void place_add_statements(const struct code_place *function, const struct code_query *query,
			  place_list *found, GString *nearby);
/* These append the function's labels that match, and the functions that it calls. */
void place_add_labels(const struct code_place *function, const char *pattern, place_list *found);
void place_add_callees(const struct code_place *function, const struct code_query *query,
		       place_list *found);
