/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The language's operators and @builtins, as data. */
#pragma once

#include <stdbool.h>

enum precedence {
	PRECEDENCE_ASSIGNMENT,
	PRECEDENCE_TERNARY,
	PRECEDENCE_OR,
	PRECEDENCE_AND,
	PRECEDENCE_BIT_OR,
	PRECEDENCE_BIT_XOR,
	PRECEDENCE_BIT_AND,
	PRECEDENCE_MEMBERSHIP,
	PRECEDENCE_MATCH,
	PRECEDENCE_COMPARISON,
	PRECEDENCE_SHIFT,
	PRECEDENCE_CONCATENATION,
	PRECEDENCE_SUM,
	PRECEDENCE_PRODUCT,
	PRECEDENCE_UNARY,
	PRECEDENCE_STEP,
	PRECEDENCE_ADDRESS,
	PRECEDENCE_PRIMARY,
};

enum operation {
	OP_NONE,
	OP_OR,
	OP_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_BIT_AND,
	OP_MATCH,
	OP_NOT_MATCH,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_LESS,
	OP_LESS_OR_EQUAL,
	OP_GREATER,
	OP_GREATER_OR_EQUAL,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SHIFT_RIGHT_LOGICAL,
	OP_CONCATENATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_PLUS,
	OP_NEGATE,
	OP_NOT,
	OP_COMPLEMENT,
	OP_ACCUMULATE,
	OP_OTHERWISE, /* the translator's own: the string on the right, if that on the left fails */
	OP_COUNT,
};

struct operation_info {
	const char *spelling;
	enum precedence precedence;
};

extern const struct operation_info operations[OP_COUNT];

enum builtin {
	BUILTIN_NONE,
	BUILTIN_COUNT,
	BUILTIN_SUM,
	BUILTIN_MIN,
	BUILTIN_MAX,
	BUILTIN_AVG,
	BUILTIN_VARIANCE,
	BUILTIN_HIST_LOG,
	BUILTIN_HIST_LINEAR,
	BUILTIN_CAST,
	BUILTIN_VAR,
	BUILTIN_DEFINED,
	BUILTIN_ENTRY,
	BUILTIN_CONST,
	BUILTIN_PERF,
	BUILTIN_PROBEWRITE,
	BUILTIN_KDEREF,
	BUILTIN_UDEREF,
	BUILTIN_KREGISTER,
	BUILTIN_UREGISTER,
	BUILTIN_END,
};

struct builtin_info {
	const char *name;
	/* A letter for each argument: Expression, Number, String or Variable. Lower case is
	 * optional. */
	const char *signature;
};

extern const struct builtin_info builtins[BUILTIN_END];

/* `name` has its "@". Returns BUILTIN_NONE if there is none. */
enum builtin builtin_find(const char *name);

static inline bool builtin_is_extractor(enum builtin which)
{
	return which >= BUILTIN_COUNT && which <= BUILTIN_VARIANCE;
}

static inline bool builtin_needs_guru(enum builtin which)
{
	return which == BUILTIN_CONST || which >= BUILTIN_KDEREF;
}

/* Whether a comparison holds of two things whose `order` is as strcmp() gives it. */
bool order_satisfies(int order, enum operation comparison);
