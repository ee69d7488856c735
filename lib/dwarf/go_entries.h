/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a search for functions must know of Go, for each call to count once. All of it comes from
 * the program's own table, so a stripped program counts just as one with DWARF does.
 */
#pragma once

#include "lib/dwarf/code.h"
#include "lib/dwarf/name_pattern.h"
#include "lib/elf/flow.h"
#include "lib/go/pclntab.h"

/*
 * Returns the inlined calls that match, each at its lowest address, unless the DWARF has them. Sets
 * `is_partial` if the table may have others that cannot be read.
 */
place_list go_find_inlined(struct binary *binary, struct name_pattern *pattern, bool skips_repeats,
			   bool *is_partial);

/* Leaves out each wrapper whose calls go on to another of the functions. */
place_list go_leave_out_wrappers(place_list functions);

/* What is known of the last function that was asked about. Make it zero at first. */
struct go_body {
	struct arena *arena;
	struct go_function function;
	struct go_inline_tree tree;
	struct flow flow;
};

void go_body_free(struct go_body *body);

/*
 * Moves an inlined call's place to an instruction that runs once for each call, or gives it a
 * doubt. Returns false if the place is no inlined call of Go's.
 */
bool go_move_to_entry(struct go_body *body, struct code_place *place);
