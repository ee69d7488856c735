/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a C variable is at one place in the code, in a form that does not depend on who said so.
 *
 * DWARF location expressions, the calling convention, USDT operands and providers' own event words
 * all end up here, so translator/cdata/ knows one form and no file format.
 *
 * A formula is a tree that yields one 64-bit number when a probe fires. Its leaves are constants,
 * link-time addresses and what the hit provides, such as registers. Its inner nodes are loads and
 * binary operations. DWARF's stack machine has already been run, symbolically, so no stack and no
 * branch is left. A formula is immutable and may be shared. It lives in an arena.
 *
 * A variable is a list of pieces, lowest bits first, as with DW_OP_piece. Each piece has a formula
 * for its value or for its address. Most variables are one piece. An optimiser may split a struct
 * among registers and drop some of its members, and then only the members that are left can be
 * read.
 *
 * For example, an int at 20 bytes below the frame pointer is one piece in memory, with the formula
 * OPERATION("+", REGISTER(frame pointer), CONSTANT(-20)).
 *
 * A variable has either pieces or a problem. A problem is not yet an error: it is reported only if
 * a script reads the variable.
 */
#pragma once

#include "lib/ctypes/ctype.h"

struct binary;

enum formula_kind {
	FORMULA_CONSTANT, /* `number` itself */
	FORMULA_ADDRESS, /* where the link-time address `number` is at run time */
	FORMULA_REGISTER, /* the register whose DWARF number is `number` */
	/*
	 * Register `number` as it was at the function's entry (DW_OP_entry_value). `left` is the
	 * CFA, which tells one call from another.
	 */
	FORMULA_ENTRY_REGISTER,
	/* Half of a program's vector register. See formula_vector_word() for `number`. */
	FORMULA_VECTOR_WORD,
	FORMULA_ENTRY_VECTOR_WORD, /* the same, as FORMULA_ENTRY_REGISTER is to FORMULA_REGISTER */
	FORMULA_EVENT_WORD, /* word `number` of those that the probe's provider hands over */
	FORMULA_SYSCALL_ARGUMENT, /* argument `number` of the current system call, from 0 */
	FORMULA_SYSCALL_RESULT,
	FORMULA_TLS_BLOCK, /* where the current thread has the file's thread-local variables */
	FORMULA_LOAD, /* the `number` bytes at the address `left`, zero-extended */
	FORMULA_OPERATION, /* `left` and `right`, joined by `operation` as a script writes it */
	FORMULA_FLOAT_OPERATION, /* the float_operation `number`, on `left` and any `right` */
};

/* These take and give doubles, unless their comments say otherwise. */
enum float_operation {
	FLOAT_ADD,
	FLOAT_MULTIPLY,
	FLOAT_DIVIDE,
	FLOAT_FROM_INTEGER, /* from a signed integer */
	FLOAT_WIDEN, /* from a float */
	FLOAT_NARROW, /* to a float */
};

struct formula {
	enum formula_kind kind;
	int64_t number;
	const char *operation;
	const struct formula *left, *right;
	uint8_t float_size; /* 4 or 8 if DWARF computes with it as a float or a double, or else 0 */
};

/* A run of a variable's bits. */
struct piece {
	uint64_t bits; /* how many, or 0 for the whole variable */
	const struct formula *formula; /* NULL if the bits are optimised away */
	bool in_memory; /* the formula gives their address, and not the bits */
};

typedef LIST(struct piece) piece_list;

struct c_variable {
	const char *name;
	struct ctype *type;
	const char *type_name; /* as the source spells it, with typedefs and qualifiers */
	struct binary *binary; /* whose addresses its formulas hold */
	bool is_parameter;
	bool is_read_back; /* an event word that its provider reads again after the handler */
	piece_list pieces;
	const char *problem; /* why it has no pieces, as words that follow its name; or NULL */
	uint64_t die; /* the id of its DIE, or 0 */
};

typedef LIST(struct c_variable) c_variable_list;

/* These build formulas. formula_plus() returns `left` itself if the number is 0. */
const struct formula *formula_leaf(struct arena *arena, enum formula_kind kind, int64_t number);
const struct formula *formula_operation(struct arena *arena, const struct formula *left,
					const char *operation, const struct formula *right);
const struct formula *formula_plus(struct arena *arena, const struct formula *left, int64_t number);
const struct formula *formula_load(struct arena *arena, const struct formula *address,
				   int64_t size);
/* The low (0) or the high (1) 64 bits of a vector register. The first such register is 0. */
const struct formula *formula_vector_word(struct arena *arena, uint32_t vector, uint32_t half);
/* The one piece of a variable that is not split. */
piece_list whole_in(struct arena *arena, const struct formula *formula, bool in_memory);

/* Vector registers that a handler cannot trust, with a bit for each. */
struct lost_vectors {
	uint32_t here, at_entry; /* for FORMULA_VECTOR_WORD and FORMULA_ENTRY_VECTOR_WORD */
	const char *problem;
};

/* Takes away the pieces that depend on those registers. If none is left, it sets the problem. */
void c_variable_lose_vectors(struct arena *arena, struct c_variable *variable,
			     const struct lost_vectors *lost);

/*
 * Appends a signature of the variable. Two variables with the same one can be read by the same
 * code.
 */
void c_variable_describe(const struct c_variable *variable, GString *out);
