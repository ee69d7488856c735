/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The language's operators and @builtins, as data. */
#pragma once

#include <stdbool.h>

/* From the loosest to the tightest. The printer uses these, and they must agree with parser.y. */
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
	OP_ACCUMULATE, /* <<< */
	/*
	 * Only the translator writes this. It gives the left string or, if that fails, the right.
	 */
	OP_OTHERWISE,
	OP_COUNT,
};

struct operation_info {
	const char *spelling;
	enum precedence precedence;
};

extern const struct operation_info operations[OP_COUNT];

/* The order matters to builtin_is_extractor() and builtin_needs_guru(). */
enum builtin {
	BUILTIN_NONE,
	BUILTIN_COUNT,
	BUILTIN_SUM,
	BUILTIN_MIN,
	BUILTIN_MAX,
	BUILTIN_AVG,
	BUILTIN_VARIANCE,
	BUILTIN_LOW_SQUARES,
	BUILTIN_HIGH_SQUARES,
	BUILTIN_PERCENTILE,
	BUILTIN_HIST_LOG,
	BUILTIN_HIST_LINEAR,
	BUILTIN_CAST,
	BUILTIN_VAR,
	BUILTIN_ENUM,
	BUILTIN_ENUMNAME,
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
	/*
	 * A letter for each argument: E for an expression, N or S for a literal number or string,
	 * and V for a variable. A letter in lower case marks an optional argument.
	 */
	const char *signature;
};

extern const struct builtin_info builtins[BUILTIN_END];

/* Looks up a name with its "@". Returns BUILTIN_NONE if there is no such builtin. */
enum builtin builtin_find(const char *name, bool may_be_internal);

/* An extractor reads one statistic of an aggregate, as @count does. */
static inline bool builtin_is_extractor(enum builtin which)
{
	return which >= BUILTIN_COUNT && which <= BUILTIN_PERCENTILE;
}

/* Whether only Spile's own tapset may use it. */
static inline bool builtin_is_internal(enum builtin which)
{
	return which == BUILTIN_LOW_SQUARES || which == BUILTIN_HIGH_SQUARES;
}

static inline bool builtin_needs_guru(enum builtin which)
{
	return which == BUILTIN_CONST || which >= BUILTIN_KDEREF;
}

/* Whether a comparison holds between two values, given their `order` as strcmp() would give it. */
bool order_satisfies(int order, enum operation comparison);
