// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/operators.h"

#include <string.h>

const struct operation_info operations[OP_COUNT] = {
	[OP_NONE] = { "", PRECEDENCE_ASSIGNMENT },
	[OP_OR] = { "||", PRECEDENCE_OR },
	[OP_AND] = { "&&", PRECEDENCE_AND },
	[OP_BIT_OR] = { "|", PRECEDENCE_BIT_OR },
	[OP_BIT_XOR] = { "^", PRECEDENCE_BIT_XOR },
	[OP_BIT_AND] = { "&", PRECEDENCE_BIT_AND },
	[OP_MATCH] = { "=~", PRECEDENCE_MATCH },
	[OP_NOT_MATCH] = { "!~", PRECEDENCE_MATCH },
	[OP_EQUAL] = { "==", PRECEDENCE_COMPARISON },
	[OP_NOT_EQUAL] = { "!=", PRECEDENCE_COMPARISON },
	[OP_LESS] = { "<", PRECEDENCE_COMPARISON },
	[OP_LESS_OR_EQUAL] = { "<=", PRECEDENCE_COMPARISON },
	[OP_GREATER] = { ">", PRECEDENCE_COMPARISON },
	[OP_GREATER_OR_EQUAL] = { ">=", PRECEDENCE_COMPARISON },
	[OP_SHIFT_LEFT] = { "<<", PRECEDENCE_SHIFT },
	[OP_SHIFT_RIGHT] = { ">>", PRECEDENCE_SHIFT },
	[OP_SHIFT_RIGHT_LOGICAL] = { ">>>", PRECEDENCE_SHIFT },
	[OP_CONCATENATE] = { ".", PRECEDENCE_CONCATENATION },
	[OP_ADD] = { "+", PRECEDENCE_SUM },
	[OP_SUBTRACT] = { "-", PRECEDENCE_SUM },
	[OP_MULTIPLY] = { "*", PRECEDENCE_PRODUCT },
	[OP_DIVIDE] = { "/", PRECEDENCE_PRODUCT },
	[OP_REMAINDER] = { "%", PRECEDENCE_PRODUCT },
	[OP_PLUS] = { "+", PRECEDENCE_UNARY },
	[OP_NEGATE] = { "-", PRECEDENCE_UNARY },
	[OP_NOT] = { "!", PRECEDENCE_UNARY },
	[OP_COMPLEMENT] = { "~", PRECEDENCE_UNARY },
	[OP_OTHERWISE] = { "otherwise", PRECEDENCE_OR },
	[OP_ACCUMULATE] = { "<<<", PRECEDENCE_ASSIGNMENT },
};

const struct builtin_info builtins[BUILTIN_END] = {
	[BUILTIN_NONE] = { "", "" },
	[BUILTIN_COUNT] = { "@count", "E" },
	[BUILTIN_SUM] = { "@sum", "E" },
	[BUILTIN_MIN] = { "@min", "E" },
	[BUILTIN_MAX] = { "@max", "E" },
	[BUILTIN_AVG] = { "@avg", "E" },
	[BUILTIN_VARIANCE] = { "@variance", "En" },
	[BUILTIN_LOW_SQUARES] = { "@__low_squares", "E" },
	[BUILTIN_HIGH_SQUARES] = { "@__high_squares", "E" },
	[BUILTIN_PERCENTILE] = { "@percentile", "EEn" },
	[BUILTIN_HIST_LOG] = { "@hist_log", "E" },
	[BUILTIN_HIST_LINEAR] = { "@hist_linear", "ENNN" },
	[BUILTIN_CAST] = { "@cast", "ESs" },
	[BUILTIN_VAR] = { "@var", "Ss" },
	[BUILTIN_ENUM] = { "@enum", "Ss" },
	[BUILTIN_ENUMNAME] = { "@enumname", "Ess" },
	[BUILTIN_DEFINED] = { "@defined", "E" },
	[BUILTIN_ENTRY] = { "@entry", "E" },
	[BUILTIN_CONST] = { "@const", "S" },
	[BUILTIN_PERF] = { "@perf", "S" },
	[BUILTIN_PROBEWRITE] = { "@probewrite", "V" },
	[BUILTIN_KDEREF] = { "@kderef", "NE" },
	[BUILTIN_UDEREF] = { "@uderef", "NE" },
	[BUILTIN_KREGISTER] = { "@kregister", "N" },
	[BUILTIN_UREGISTER] = { "@uregister", "N" },
};

enum builtin builtin_find(const char *name, bool may_be_internal)
{
	for (enum builtin which = BUILTIN_NONE + 1; which < BUILTIN_END; which++)
		if (!strcmp(builtins[which].name, name) &&
		    (may_be_internal || !builtin_is_internal(which)))
			return which;
	return BUILTIN_NONE;
}

bool order_satisfies(int order, enum operation comparison)
{
	return comparison == OP_EQUAL	      ? order == 0 :
	       comparison == OP_NOT_EQUAL     ? order != 0 :
	       comparison == OP_LESS	      ? order < 0 :
	       comparison == OP_LESS_OR_EQUAL ? order <= 0 :
	       comparison == OP_GREATER	      ? order > 0 :
						order >= 0;
}
