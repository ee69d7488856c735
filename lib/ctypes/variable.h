/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A C variable as a probe sees it, whatever described it: its type, and a formula for where it is.
 */
#pragma once

#include "lib/ctypes/ctype.h"

struct binary;

enum formula_kind {
	FORMULA_CONSTANT,
	FORMULA_ADDRESS, /* `number` is of link time */
	FORMULA_REGISTER,
	FORMULA_ENTRY_REGISTER, /* as it was when the function was entered; `left` is the frame's
				   address */
	FORMULA_EVENT_WORD, /* `number` counts the words that the probe's provider hands over */
	FORMULA_SYSCALL_ARGUMENT,
	FORMULA_SYSCALL_RESULT,
	FORMULA_THREAD_POINTER,
	FORMULA_LOAD, /* of `number` bytes at `left` */
	FORMULA_OPERATION, /* `left`, `operation` as a script writes it, `right` */
};

struct formula {
	enum formula_kind kind;
	int64_t number;
	const char *operation;
	const struct formula *left, *right;
};

/* Some of a variable's bits. */
struct piece {
	uint64_t bits; /* 0 for all of them */
	const struct formula *formula; /* NULL if they are nowhere */
	bool in_memory; /* the formula gives their address, and not the bits */
};

typedef LIST(struct piece) piece_list;

struct c_variable {
	const char *name;
	struct ctype *type;
	const char *type_name;
	struct binary *binary; /* whose addresses its formulas hold */
	bool is_parameter;
	piece_list pieces;
	const char *problem; /* why it has no pieces; it reads on from the variable's name */
	uint64_t entry; /* its DWARF entry's id, or 0 */
};

typedef LIST(struct c_variable) c_variable_list;

const struct formula *formula_leaf(struct arena *arena, enum formula_kind kind, int64_t number);
const struct formula *formula_operation(struct arena *arena, const struct formula *left,
					const char *operation, const struct formula *right);
const struct formula *formula_plus(struct arena *arena, const struct formula *left, int64_t number);
const struct formula *formula_load(struct arena *arena, const struct formula *address,
				   int64_t size);
piece_list whole_in(struct arena *arena, const struct formula *formula, bool in_memory);

/* Two variables that are described alike are read by the same code. */
void c_variable_describe(const struct c_variable *variable, GString *out);
