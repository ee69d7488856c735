/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code of one out-of-line function, with what DWARF says of each instruction: its place in the
 * source, and the inlined function that it belongs to.
 */
#pragma once

#include "lib/dwarf/die.h"
#include "lib/elf/flow.h"

struct source_position {
	const char *file; /* "" if it is not known */
	uint32_t line, column; /* the line is 0 for code that the compiler could not attribute */
};

bool same_position(struct source_position a, struct source_position b);

/* The function itself, or an instance of a function that is inlined into it. */
struct scope {
	Dwarf_Die die;
	uint64_t id; /* the DIE's */
	uint32_t parent; /* the function itself is scope 0, and its own parent */
	uint32_t end; /* the scopes after this one, up to `end`, are those within it */
	struct source_position declared;
	int32_t entry; /* the step at which the DIE says that it is entered, or NO_STEP */
	bool has_markers; /* see entry_markers.c */
};

/* A row of the line table that has is_stmt set. gcc may write several for one address. */
struct statement_row {
	int32_t step;
	struct source_position position;
	uint32_t enters; /* the scope whose entry the row marks, or 0: see entry_markers.c */
};

struct attribution {
	uint32_t scope; /* the innermost */
	struct source_position position;
	bool starts_row;
};

struct body {
	struct binary *binary;
	struct flow flow;
	struct attribution *attributions; /* one for each step */
	GArray *scopes; /* of struct scope */
	GArray *statements; /* of struct statement_row, in the order of the line table */
};

/* Reads the function whose DIE has this id. A damaged or an unknown one has no steps. */
void body_read(struct body *body, struct binary *binary, uint64_t id);
void body_free(struct body *body);

struct scope *body_scope(const struct body *body, uint32_t number);
struct statement_row *body_statement(const struct body *body, uint32_t index);
/* The number of the scope whose DIE has this id, or 0. */
uint32_t body_find_scope(const struct body *body, uint64_t id);
/* Whether the step belongs to the scope, or to one within it. */
bool body_is_inside(const struct body *body, int32_t step, uint32_t scope);
/* Where a scope other than the function's own is called from. */
struct source_position body_call_position(const struct body *body, uint32_t scope);

/* The index of the first of a unit's rows that is at or after an address. */
size_t first_row_from(Dwarf_Lines *lines, size_t count, Dwarf_Addr wanted);
