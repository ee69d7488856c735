/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the files of this folder share. cdata.h has the model. A function that returns NULL or false
 * has reported why, unless its comment says otherwise.
 */
#pragma once

#include "lib/kernel/kernel.h"
#include "translator/cdata/cdata.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"

/* The state while one handler or function is walked. */
struct lowering {
	struct walker walker;
	struct compilation *compilation;
	struct arena *arena;
	struct program *program;
	struct function *function; /* NULL in a handler */
	/* The handler whose site gives the $variables, or NULL in a function that needs none. */
	struct handler *handler;
	bool at_entry; /* the code is in a return probe, but runs at the call's entry */
	bool is_trial; /* the result is not kept, so nothing may be added to the program */
	bool changed; /* for the walker to set */
};

/* Has `visit` walk each routine. Returns whether any set `changed`. */
bool lower_each_routine(struct compilation *compilation, struct program *program,
			struct walker visit, bool is_trial);

/*
 * A C object that has not been read yet. It starts `offset` bytes after the address `base` or, if
 * there is no base, that far into the pieces of `variable`.
 */
struct place {
	struct ctype *type;
	struct location at; /* in the script */
	struct expr *base;
	const struct c_variable *variable; /* whose pieces hold it, if there is no base */
	int64_t offset;
	uint32_t first_bit, bit_count; /* of a bit field */
	bool in_user; /* it is in user space, and so is all that it points to */
	bool surely_mapped; /* a load from it cannot fault, as from the current task's struct */
	bool is_per_cpu; /* its address holds only the template for each CPU's copy */
	/* The object was reached by @cast or a typed pointer, and reading it gives that pointer. */
	bool is_pointee;
};

/* formulas.c */
/* The arguments, which end with NULL, must be those of the intrinsic's row in intrinsics.def. */
struct expr *call_intrinsic(struct lowering *lowering, struct location at, enum intrinsic_id id,
			    ...) G_GNUC_NULL_TERMINATED;
/*
 * The expression that computes a formula. `variable` may be NULL if it has no address and no load.
 */
struct expr *lower_formula(struct lowering *lowering, const struct c_variable *variable,
			   const struct formula *formula, struct location at);
/* Where a link-time address of a program or a library is in the current process. */
struct expr *lower_user_address(struct lowering *lowering, struct binary *binary, uint64_t address,
				struct location at);

/* thread_locals.c: the address of the current thread's TLS block for the variable's file. */
struct expr *lower_tls_block(struct lowering *lowering, const struct c_variable *variable,
			     struct location at);

/* places.c: moving through C objects. Each step changes the place that it is given. */
bool place_of_variable(struct lowering *lowering, const struct c_variable *variable,
		       struct location at, struct place *place);
/* Takes one "->member" or "[index]". */
bool place_step(struct lowering *lowering, struct place *place, struct access_step step);
/* Moves from a record to one of its members. */
void place_enter_member(struct place *place, const struct ctype_member *member);
/* Reads a pointer, and moves to what it points to. */
bool place_follow_pointer(struct lowering *lowering, struct place *place);
/* These end an access. An array reads as its address, and a write yields the value written. */
struct expr *place_address(struct lowering *lowering, const struct place *place);
struct expr *place_read(struct lowering *lowering, const struct place *place);
struct expr *place_write(struct lowering *lowering, const struct place *place, struct expr *value);

/* floats.c */
struct expr *widen_float(struct lowering *lowering, struct expr *bits);
/*
 * Once all is lowered, keeps the script's own calls of fp32_to_fp64() from widening a float again.
 */
void widen_floats_only_once(struct compilation *compilation, struct program *program);

/* roots.c: what an access starts from. The scope is empty in a function that needs no site. */
const struct site_scope *scope_of(const struct lowering *lowering);
/* Finds a local, a parameter or $return. Returns NULL for any other name, which is no error. */
const struct c_variable *find_in_scope(const struct site_scope *scope, const char *name);
/* The same, among the results of a return probe's function alone. */
const struct c_variable *find_result(const struct site_scope *scope, const char *name);
/* The place of a $variable, a @var, a @cast, or a script's value that is a typed pointer. */
bool place_of_root(struct lowering *lowering, const struct expr *root, struct place *place);
/* The binary that a script names: "kernel", a module, headers in angle brackets, or a program. */
struct binary *binary_named(struct compilation *compilation, const char *name, GError **error);
/* Whether a @cast looks for its type in the probed file. */
bool cast_depends_on_site(const struct expr *cast);

/* pretty.c: the text of an object. `depth` is the number of "$" after the access. */
struct expr *pretty_print(struct lowering *lowering, struct place place, uint32_t depth);
/* The text of $$vars, $$parms, $$locals or $$return, or a provider's text such as $$name. */
struct expr *print_variables(struct lowering *lowering, const struct expr *name, uint32_t depth);

/* lower.c: whether the node is one that this folder replaces. */
bool is_c_data(const struct expr *expr);
/*
 * Lowers the node itself, but not yet the script's expressions within it, such as an index. On
 * failure it returns an unresolved node, and never NULL.
 */
struct expr *lower_node(struct lowering *lowering, struct expr *expr);

/* The place that an access, or its root alone, leads to. */
bool find_place(struct lowering *lowering, const struct expr *expr, struct place *place);

/* enums.c: @enum and @enumname. */
struct expr *lower_enum(struct lowering *lowering, const struct expr *use);
struct expr *lower_enumname(struct lowering *lowering, const struct expr *use);
/* Whether the node is one of these two, and looks for its enum at the probe's site. */
bool enum_depends_on_site(const struct expr *use);
/* Appends a text that two sites share only if the node means the same at both. */
void describe_enum_use(struct compilation *compilation, struct probe_site *site,
		       const struct expr *use, GString *out);

/* entry.c */
/* Returns a variable that holds, at the return, what `value` was at the entry. */
struct expr *save_at_entry(struct lowering *lowering, struct expr *value);
/*
 * Adds a probe that saves the general or the vector argument registers at the entry of each
 * function that the handler's sites are in.
 */
void keep_entry_registers(struct lowering *lowering, bool of_vectors);

/* pointers.c: the C type that an expression points to. Its target is NULL if that is not known. */
struct c_pointer pointer_of(struct lowering *lowering, struct expr *expr);
/*
 * Whether the node is an access that starts from a script's own value, and so needs inferred types.
 */
bool follows_pointer(const struct expr *expr, const void *unused);
/* Gives each variable and function the type that it points to, repeating until nothing changes. */
void infer_pointers(struct compilation *compilation, struct program *program);
