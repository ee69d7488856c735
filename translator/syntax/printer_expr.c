// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of the printer that handles expressions. */
#include "runtime/common/writer.h"
#include "translator/syntax/printer.h"

#include <inttypes.h>

void print_string_literal(GString *out, const char *text)
{
	g_string_append_c(out, '"');
	for (; *text; text++) {
		char escape[4];
		struct spile_writer writer = { escape, escape + sizeof(escape), false };

		spile_write_escaped(&writer, (uint8_t)*text);
		g_string_append_len(out, escape, writer.at - escape);
	}
	g_string_append_c(out, '"');
}

void print_expr_list(GString *out, expr_list list)
{
	for (uint32_t i = 0; i < list.count; i++) {
		g_string_append(out, i ? ", " : "");
		print_expr(out, list.items[i], PRECEDENCE_ASSIGNMENT);
	}
}

static void print_enclosed(GString *out, const char *open, expr_list list, const char *close)
{
	g_string_append(out, open);
	print_expr_list(out, list);
	g_string_append(out, close);
}

static enum precedence precedence_of(const struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_NUMBER:
		return expr->number < 0 ? PRECEDENCE_UNARY : PRECEDENCE_PRIMARY;
	case EXPR_MEMBERSHIP:
		return PRECEDENCE_MEMBERSHIP;
	case EXPR_UNARY:
		return PRECEDENCE_UNARY;
	case EXPR_BINARY:
		return operations[expr->binary.op].precedence;
	case EXPR_STEP:
		return PRECEDENCE_STEP;
	case EXPR_ASSIGN:
		return PRECEDENCE_ASSIGNMENT;
	case EXPR_TERNARY:
		return PRECEDENCE_TERNARY;
	case EXPR_ACCESS:
		return PRECEDENCE_ADDRESS;
	default:
		return PRECEDENCE_PRIMARY;
	}
}

static void print_parenthesized(GString *out, const struct expr *expr)
{
	g_string_append_c(out, '(');
	print_expr(out, expr, PRECEDENCE_ASSIGNMENT);
	g_string_append_c(out, ')');
}

/* A sign next to a sign, or a minus next to a number, would be read as one token or one literal. */
static void print_unary(GString *out, const struct expr *expr)
{
	const struct expr *operand = expr->unary.operand;

	g_string_append(out, operations[expr->unary.op].spelling);
	if (operand->kind == EXPR_NUMBER && expr->unary.op == OP_NEGATE)
		print_parenthesized(out, operand);
	else
		print_expr(out, operand, PRECEDENCE_ADDRESS);
}

static void print_step(GString *out, const struct expr *expr)
{
	const char *spelling = expr->unary.op == OP_ADD ? "++" : "--";

	g_string_append(out, expr->unary.postfix ? "" : spelling);
	print_expr(out, expr->unary.operand, PRECEDENCE_ADDRESS);
	g_string_append(out, expr->unary.postfix ? spelling : "");
}

static void print_binary(GString *out, const struct expr *expr)
{
	const struct operation_info *info = &operations[expr->binary.op];

	if (expr->kind == EXPR_ASSIGN) {
		print_expr(out, expr->binary.left, PRECEDENCE_TERNARY);
		g_string_append_printf(out, " %s%s ", info->spelling,
				       expr->binary.op == OP_ACCUMULATE ? "" : "=");
		print_expr(out, expr->binary.right, PRECEDENCE_ASSIGNMENT);
		return;
	}
	print_expr(out, expr->binary.left,
		   info->precedence == PRECEDENCE_MATCH ? PRECEDENCE_SHIFT : info->precedence);
	g_string_append_printf(out, " %s ", info->spelling);
	print_expr(out, expr->binary.right, info->precedence + 1);
}

static void print_ternary(GString *out, const struct expr *expr)
{
	print_expr(out, expr->ternary.condition, PRECEDENCE_OR);
	g_string_append(out, " ? ");
	print_expr(out, expr->ternary.then, PRECEDENCE_ASSIGNMENT);
	g_string_append(out, " : ");
	print_expr(out, expr->ternary.otherwise, PRECEDENCE_TERNARY);
}

static void print_print(GString *out, const struct expr *expr)
{
	const struct print_style *style = expr->print.style;

	g_string_append_printf(out, "%s(", style->name);
	if (style->has_format || style->has_delimiter) {
		print_string_literal(out, expr->print.text);
		g_string_append(out, expr->print.arguments.count ? ", " : "");
	}
	print_enclosed(out, "", expr->print.arguments, ")");
}

static void print_access(GString *out, const struct expr *expr)
{
	const struct expr *base = expr->access.base;

	g_string_append(out, expr->access.address_of ? "&" : "");
	/*
	 * Without parentheses, an index after a name would parse as an array's, and a "$" after a
	 * name or a number would be absorbed by it.
	 */
	if (base->kind == EXPR_VARIABLE || base->kind == EXPR_NUMBER || expr_is_histogram(base))
		print_parenthesized(out, base);
	else
		print_expr(out, base, PRECEDENCE_PRIMARY);
	LIST_FOR_EACH(step, expr->access.steps) {
		if (step.member) {
			g_string_append_printf(out, "->%s", step.member);
		} else {
			g_string_append_c(out, '[');
			print_expr(out, step.index, PRECEDENCE_ASSIGNMENT);
			g_string_append_c(out, ']');
		}
	}
	g_string_append_len(out, "$$", expr->access.dollars);
}

static void print_load(GString *out, const struct expr *expr)
{
	g_string_append_printf(out, "@kderef(%u, ", expr->load.size);
	print_expr(out, expr->load.address, PRECEDENCE_ASSIGNMENT);
	g_string_append_c(out, ')');
	if (expr->load.is_signed || expr->load.bit_count != 8 * expr->load.size)
		g_string_append_printf(out, " /* %u %s bits from bit %u */", expr->load.bit_count,
				       expr->load.is_signed ? "signed" : "unsigned",
				       expr->load.first_bit);
}

void print_expr(GString *out, const struct expr *expr, enum precedence context)
{
	if (precedence_of(expr) < context) {
		print_parenthesized(out, expr);
		return;
	}
	switch (expr->kind) {
	case EXPR_NUMBER:
		g_string_append_printf(out, "%" PRId64, expr->number);
		break;
	case EXPR_STRING:
		print_string_literal(out, expr->text);
		break;
	case EXPR_VARIABLE:
		g_string_append(out, expr->reference.name);
		break;
	case EXPR_CONTEXT:
		g_string_append(out, expr->text);
		break;
	case EXPR_WILDCARD:
		g_string_append_c(out, '*');
		break;
	case EXPR_ELEMENT:
		print_expr(out, expr->element.base, PRECEDENCE_PRIMARY);
		print_enclosed(out, "[", expr->element.keys, "]");
		break;
	case EXPR_MEMBERSHIP:
		print_enclosed(out, "[", expr->element.keys, "] in ");
		print_expr(out, expr->element.base, PRECEDENCE_PRIMARY);
		break;
	case EXPR_UNARY:
		print_unary(out, expr);
		break;
	case EXPR_STEP:
		print_step(out, expr);
		break;
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		print_binary(out, expr);
		break;
	case EXPR_TERNARY:
		print_ternary(out, expr);
		break;
	case EXPR_CALL:
		g_string_append(out, expr->call.name);
		print_enclosed(out, "(", expr->call.arguments, ")");
		break;
	case EXPR_PRINT:
		print_print(out, expr);
		break;
	case EXPR_BUILTIN:
		g_string_append(out, builtins[expr->builtin.which].name);
		print_enclosed(out, "(", expr->builtin.arguments, ")");
		break;
	case EXPR_ACCESS:
		print_access(out, expr);
		break;
	case EXPR_EMBEDDED:
		g_string_append_printf(out, "%%{%s%%}", expr->embedded.text);
		break;
	case EXPR_UNRESOLVED:
		g_string_append(out, "$unresolved");
		break;
	case EXPR_LOAD:
		print_load(out, expr);
		break;
	}
}
