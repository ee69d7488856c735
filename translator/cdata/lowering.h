/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state that the files of this folder share. A function that returns NULL or false has reported
 * why. */
#pragma once

#include "lib/kernel/kernel.h"
#include "translator/cdata/cdata.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"

/* One routine. */
struct lowering {
	struct walker walker;
	struct compilation *compilation;
	struct arena *arena;
	struct program *program;
	struct function *function; /* NULL in a handler */
	struct handler *handler; /* whose context it runs in; NULL if it needs none */
	bool at_entry; /* in a return probe, the code runs at the call's entry */
	bool only_tries; /* the result is not kept, so nothing may be added to the program */
	bool changed;
};

/* Has `visit` walk each routine. Returns whether any set `changed`. */
bool lower_each_routine(struct compilation *compilation, struct program *program,
			struct walker visit, bool only_tries);

/* An object of `type`: in memory at `base`, or else in `pieces`; and `offset` bytes on. */
struct place {
	struct ctype *type;
	struct location at;
	struct expr *base;
	const struct c_variable *variable; /* whose pieces hold it, if there is no base */
	int64_t offset;
	uint32_t first_bit, bit_count; /* of a bit field */
	bool in_user; /* its memory, and all that it points to */
	bool surely_mapped;
	bool is_per_cpu; /* what is at its address is only the pattern for each CPU's copy */
	bool is_pointee; /* it is what a pointer leads to, and that pointer is its value */
};

/* formulas.c */
/* The arguments, which end with NULL, must be those of the intrinsic's row in intrinsics.def. */
struct expr *call_intrinsic(struct lowering *lowering, struct location at, enum intrinsic_id id,
			    ...) G_GNUC_NULL_TERMINATED;
struct expr *lower_formula(struct lowering *lowering, const struct c_variable *variable,
			   const struct formula *formula, struct location at);

/* places.c */
bool place_of_variable(struct lowering *lowering, const struct c_variable *variable,
		       struct location at, struct place *place);
bool place_step(struct lowering *lowering, struct place *place, struct access_step step);
void place_enter_member(struct place *place, const struct ctype_member *member);
bool place_follow_pointer(struct lowering *lowering, struct place *place);
struct expr *place_address(struct lowering *lowering, const struct place *place);
struct expr *place_read(struct lowering *lowering, const struct place *place);
struct expr *place_write(struct lowering *lowering, const struct place *place, struct expr *value);

/* roots.c: what an access starts from. */
const struct site_scope *scope_of(const struct lowering *lowering);
/* Of a local, a parameter or $return. NULL for any other name, which is no error. */
const struct c_variable *find_in_scope(const struct site_scope *scope, const char *name);
bool place_of_root(struct lowering *lowering, const struct expr *root, struct place *place);
/* Whether a @cast looks for its type in the probed file. */
bool cast_depends_on_site(const struct expr *cast);

/* pretty.c. `depth` is the number of "$" after it. */
struct expr *pretty_print(struct lowering *lowering, struct place place, uint32_t depth);
/* $$vars and its like, and $$name. */
struct expr *print_variables(struct lowering *lowering, const struct expr *name, uint32_t depth);

/* lower.c */
bool is_c_data(const struct expr *expr);
/* Lowers the node itself, and not yet the script's expressions in it. It never returns NULL. */
struct expr *lower_node(struct lowering *lowering, struct expr *expr);

/* entry.c */
/* Returns a variable that holds, at the return, what `value` was at the entry. */
struct expr *save_at_entry(struct lowering *lowering, struct expr *value);
/* Has the argument registers kept at the entry of each function that the handler's sites are in. */
void keep_entry_registers(struct lowering *lowering);

/* pointers.c */
struct c_pointer pointer_of(struct lowering *lowering, struct expr *expr);
/* Whether it reaches into C data through a script's own value. */
bool follows_pointer(const struct expr *expr, const void *unused);
void infer_pointers(struct compilation *compilation, struct program *program);
