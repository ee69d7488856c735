/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the places at which each call of a function is seen exactly once.
 *
 * DWARF gives one address for each function and for each inlined instance, and a symbol table gives
 * one for each symbol. Probes on just those would count wrongly in three ways.
 *
 * - One call can pass two of them. gcc splits a function into a head and a `.part`, and describes
 *   both under the function's name, whether each is inlined or not. C++ makes several variants of a
 *   constructor or a destructor, which call each other, and thunks for a method. Only the first
 *   piece that a call passes is an entry: entry_pieces.c.
 *
 * - A call can pass none. An inlined instance keeps its one DIE when its code is copied, as by
 *   unrolling a loop or threading a jump. gcc marks each copy's entry in the line table:
 *   entry_markers.c. Other compilers do not, so there the copies are worked out from the code:
 *   entry_guess.c.
 *
 * - A call can pass one many times, if the function starts with a loop. The instructions that lead
 *   back are then the entry's "repeats". Each gets a breakpoint too, which tells the runtime to
 *   pass over the next arrival: runtime/kernel/probes/repeats.h.
 *
 * Go's own table says more of its wrappers and inlined calls than DWARF does: go_entries.h.
 *
 * Where the evidence allows two readings, the likelier is taken and the place has a doubt, which
 * the user is told.
 */
#pragma once

#include "lib/dwarf/body.h"
#include "lib/dwarf/code.h"

/* Returns the entries of the functions and the inlined instances that matched the query. */
place_list find_entries(place_list functions, const struct code_query *query);
/* Returns the statements or the labels, each once, with the other copies of each statement. */
place_list find_statements(place_list statements, const struct code_query *query);

/* The rest is what the files that are named above do for entries.c. */

struct entry {
	int32_t step;
	repeat_list repeats;
};

struct entries {
	LIST(struct entry) list;
	bool is_known; /* if not, DWARF's own address must do */
	bool is_doubtful;
};

/* Adds an entry at the step. Arrivals from the steps in `repeating`, which may be NULL, do not
 * count. */
void entries_add(struct entries *entries, const struct body *body, int32_t step,
		 const bool *repeating);

/* Whether the out-of-line function at the address is a part that gcc split off another. */
bool is_split_part(struct binary *binary, uint64_t address);
/* Whether a call comes to the scope only by way of its parent, which is the same function. */
bool scope_continues_parent(const struct body *body, uint32_t scope);
/* Whether the scope, or the function at the address, hands its calls to another of its variants. */
bool scope_forwards(const struct body *body, uint32_t scope);
bool symbol_forwards(struct binary *binary, const struct flow *flow, uint64_t address);
/* Returns the thunks of those functions that have a copy of the function, and not a jump to it. */
place_list find_thunks(place_list functions);

/* Names two functions that identical code folding has left at the address, or returns NULL. */
const char *name_folded_functions(struct binary *binary, uint64_t address);

/* Sets `has_markers` in the body's scopes, and `enters` in its rows. */
void find_entry_markers(struct body *body);
struct entries marked_entries(const struct body *body, uint32_t scope);

struct entries guess_entries(const struct body *body, uint32_t scope);

/* Whether the line is not the scope's own, but that of a function that it is inlined into. */
bool line_is_of_caller(const struct body *body, uint32_t scope, uint32_t line);
/* These give all the copies of the line's statement that starts at the step `first`. */
struct entries statement_copies(const struct body *body, uint32_t scope, int32_t first,
				uint32_t line);
struct entries guess_statement_copies(const struct body *body, uint32_t scope, int32_t first,
				      uint32_t line);
