// SPDX-License-Identifier: GPL-2.0-or-later
/* The preprocessor's third stage: %( condition %? tokens %: tokens %). */
#include "lib/arch/arch.h"
#include "lib/kernel/release.h"
#include "translator/syntax/parser.h"
#include "translator/syntax/preprocess.h"

#include <fnmatch.h>
#include <string.h>

enum {
	DEEPEST_CONDITIONAL = 1000
};

/* How the left operand of a comparison is compared with a literal. */
enum comparison {
	BY_VERSION,
	BY_PATTERN,
	BY_NUMBER,
	BY_BYTES
};

struct operand {
	enum comparison comparison;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct condition {
	struct compilation *compilation;
	token_list tokens; /* with the %? that ends it */
	uint32_t next;
	bool failed;
};

static const struct token *take(struct condition *condition)
{
	condition->next = MIN(condition->next + 1, condition->tokens.count);
	return &condition->tokens.items[condition->next - 1];
}

static bool refuse(struct condition *condition, const struct token *token, const char *message)
{
	if (!condition->failed)
		parse_error(condition->compilation, token->at, "%s",
			    token->kind == TOKEN_INVALID ? token->text : message);
	condition->failed = true;
	return false;
}

static bool look_up(struct compilation *compilation, const char *name, struct operand *operand)
{
	const char *release = compilation->release->name;
	const struct {
		const char *name;
		struct operand operand;
	} known[] = {
		{ "kernel_v",
		  { BY_VERSION, arena_strndup(compilation->arena, release, strcspn(release, "-")),
		    0 } },
		{ "kernel_vr", { BY_VERSION, release, 0 } },
		{ "systemtap_v", { BY_VERSION, compilation->options->language_version, 0 } },
		{ "arch", { BY_PATTERN, compilation->release->arch->name, 0 } },
		{ "runtime", { BY_PATTERN, "kernel", 0 } },
		{ "systemtap_privilege", { BY_PATTERN, "stapdev", 0 } },
		{ "guru_mode", { BY_NUMBER, NULL, compilation->options->guru } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (!strcmp(known[i].name, name)) {
			*operand = known[i].operand;
			return true;
		}
	}
	if (!g_str_has_prefix(name, "CONFIG_"))
		return false;
	*operand = (struct operand){ BY_PATTERN, release_config(compilation->release, name), 0 };
	return true;
}

static bool read_operand(struct condition *condition, struct operand *operand)
{
	const struct token *token = take(condition);

	if (token->kind == TOKEN_STRING)
		*operand = (struct operand){ BY_BYTES, token->text, 0 };
	else if (token->kind == TOKEN_NUMBER)
		*operand = (struct operand){ BY_NUMBER, NULL, token->number };
	else if (token->kind != TOKEN_IDENTIFIER ||
		 !look_up(condition->compilation, token->text, operand))
		return refuse(
			condition, token,
			"expected a literal, kernel_v, kernel_vr, systemtap_v, arch, runtime, "
			"guru_mode, systemtap_privilege or a CONFIG_ option");
	return true;
}

static bool evaluate_comparison(struct condition *condition)
{
	struct operand left = { 0 }, right = { 0 };

	if (!read_operand(condition, &left))
		return false;

	const struct token *op = take(condition);
	const bool tests_equality = op->op == OP_EQUAL || op->op == OP_NOT_EQUAL;

	if (op->kind != TOKEN_COMPARE)
		return refuse(condition, op, "expected a comparison, such as '==' or '<'");
	if (!read_operand(condition, &right))
		return false;
	if (op[1].kind == TOKEN_IDENTIFIER &&
	    !(g_str_has_prefix(op[-1].text, "CONFIG_") && g_str_has_prefix(op[1].text, "CONFIG_")))
		return refuse(condition, &op[1], "expected a literal: a name belongs on the left");
	if (op[-1].kind == TOKEN_IDENTIFIER && !strcmp(op[-1].text, "guru_mode") &&
	    (!tests_equality || (uint64_t)right.number > 1))
		return refuse(condition, op, "guru_mode can only be tested for being 0 or 1");
	/* A CONFIG_ option is compared with a number as a number. */
	if (left.comparison == BY_PATTERN && !right.text &&
	    g_str_has_prefix(op[-1].text, "CONFIG_"))
		left = (struct operand){ BY_NUMBER, NULL, g_ascii_strtoll(left.text, NULL, 0) };
	if (!left.text != !right.text)
		return refuse(condition, op, "a string cannot be compared with a number");
	if (!left.text)
		return order_satisfies((left.number > right.number) - (left.number < right.number),
				       op->op);
	if (left.comparison == BY_BYTES || right.comparison != BY_BYTES)
		return order_satisfies(strcmp(left.text, right.text), op->op);
	if (tests_equality && (left.comparison == BY_PATTERN || strpbrk(right.text, "*?[")))
		return order_satisfies(fnmatch(right.text, left.text, FNM_NOESCAPE), op->op);
	if (left.comparison == BY_PATTERN)
		return refuse(condition, op, "this can be compared only with '==' or '!='");
	return order_satisfies(strverscmp(left.text, right.text), op->op);
}

/* Evaluates a condition. It has no parentheses, and && binds tighter than ||. */
static bool evaluate(struct compilation *compilation, token_list tokens)
{
	struct condition condition = { .compilation = compilation, .tokens = tokens };
	bool any = false, all = true;

	while (!condition.failed) {
		all &= evaluate_comparison(&condition);

		const struct token *joint = take(&condition);

		if (joint->kind == TOKEN_PP_THEN)
			break;
		if (joint->kind == TOKEN_OR) {
			any |= all;
			all = true;
		} else if (joint->kind != TOKEN_AND) {
			refuse(&condition, joint, "expected '&&', '||' or '%?'");
		}
	}
	return any || all;
}

/* Returns the index of the first token of `kind` outside any nested %( %), or the count. */
static uint32_t find_outermost(token_list tokens, int kind)
{
	uint32_t at = 0;

	for (; at < tokens.count && tokens.items[at].kind != kind; at++)
		if (tokens.items[at].kind == TOKEN_PP_OPEN)
			at = find_conditional_end(tokens, at);
	return MIN(at, tokens.count);
}

static void check_branches(struct compilation *compilation, token_list branches, uint32_t otherwise)
{
	const token_list second =
		token_range(branches, MIN(otherwise + 1, branches.count), branches.count);
	const uint32_t extra_then = find_outermost(branches, TOKEN_PP_THEN),
		       extra_else = find_outermost(second, TOKEN_PP_ELSE);

	if (extra_then < branches.count)
		parse_error(compilation, branches.items[extra_then].at,
			    "this conditional has a '%%?' already");
	if (extra_else < second.count)
		parse_error(compilation, second.items[extra_else].at,
			    "this conditional has a '%%:' already");
}

static void choose(struct compilation *compilation, token_list tokens, uint32_t depth,
		   token_list *out)
{
	for (uint32_t at = 0; at < tokens.count; at++) {
		if (tokens.items[at].kind != TOKEN_PP_OPEN) {
			LIST_APPEND(compilation->arena, *out, tokens.items[at]);
			continue;
		}

		const uint32_t end = find_conditional_end(tokens, at);
		const token_list inside = token_range(tokens, at + 1, end);
		const uint32_t then = find_outermost(inside, TOKEN_PP_THEN);

		if (end == tokens.count || depth == DEEPEST_CONDITIONAL) {
			struct token invalid = { .kind = TOKEN_INVALID, .at = tokens.items[at].at };

			invalid.text =
				end == tokens.count ?
					"this '%(' is never closed with '%)'" :
					"conditionals may nest 1000 deep, and these go further";
			LIST_APPEND(compilation->arena, *out, invalid);
		} else if (then == inside.count) {
			LIST_FOR_EACH(token, token_range(tokens, at, end + 1))
				LIST_APPEND(compilation->arena, *out, token);
		} else {
			const token_list branches = token_range(inside, then + 1, inside.count);
			const uint32_t otherwise = find_outermost(branches, TOKEN_PP_ELSE);

			check_branches(compilation, branches, otherwise);
			if (evaluate(compilation, token_range(inside, 0, then + 1)))
				choose(compilation, token_range(branches, 0, otherwise), depth + 1,
				       out);
			else if (otherwise < branches.count)
				choose(compilation,
				       token_range(branches, otherwise + 1, branches.count),
				       depth + 1, out);
		}
		at = end;
	}
}

token_list choose_conditionals(struct compilation *compilation, token_list tokens)
{
	token_list out = { 0 };

	if (!tokens_include(tokens, TOKEN_PP_OPEN))
		return tokens;
	choose(compilation, tokens, 0, &out);
	return out;
}
