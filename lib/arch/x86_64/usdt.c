// SPDX-License-Identifier: GPL-2.0-or-later
/* The operands of USDT notes, which are in the assembler's AT&T syntax. */
#include "lib/arch/x86_64/x86_64.h"
#include "lib/elf/binary.h"

#include <string.h>

/*
 * The value of a general register, whose name comes without its "%". NULL for any other register.
 */
static const struct formula *register_named(struct arena *arena, const char *name)
{
	static const char *const patterns[X86_64_RIP] = {
		"[re]?ax|al",  "[re]?dx|dl",  "[re]?cx|cl",  "[re]?bx|bl",
		"[re]?si|sil", "[re]?di|dil", "[re]?bp|bpl", "[re]?sp|spl",
		"r8[dwb]?",    "r9[dwb]?",    "r10[dwb]?",   "r11[dwb]?",
		"r12[dwb]?",   "r13[dwb]?",   "r14[dwb]?",   "r15[dwb]?",
	};
	const char *high = name[0] && !strcmp(name + 1, "h") ? strchr("adcb", name[0]) : NULL;

	if (high)
		return formula_operation(arena,
					 register_named(arena, arena_printf(arena, "%cx", *high)),
					 ">>>", formula_leaf(arena, FORMULA_CONSTANT, 8));
	for (int64_t number = 0; number < (int64_t)G_N_ELEMENTS(patterns); number++)
		if (g_regex_match_simple(arena_printf(arena, "^(%s)$", patterns[number]), name, 0,
					 0))
			return formula_leaf(arena, FORMULA_REGISTER, number);
	return NULL;
}

/* As register_named(), for the low half of a vector register. */
static const struct formula *vector_named(struct arena *arena, const char *name)
{
	guint64 number;

	return g_regex_match_simple("^[xyz]mm", name, 0, 0) &&
			       g_ascii_string_to_unsigned(name + strlen("xmm"), 10, 0,
							  X86_64_VECTOR_COUNT - 1, &number, NULL) ?
		       formula_vector_word(arena, (uint32_t)number, 0) :
		       NULL;
}

/* Reads numbers and symbols that are added and subtracted. Returns NULL for an unknown symbol. */
static const struct formula *read_sum(struct binary *binary, const char *text)
{
	const struct formula *sum = formula_leaf(binary->arena, FORMULA_CONSTANT, 0);

	while (*text) {
		const bool negative = *text == '-';

		text += negative || *text == '+';

		const char *term = arena_strndup(binary->arena, text, strcspn(text, "+-"));
		const struct symbol *symbol =
			g_ascii_isdigit(*term) ? NULL : binary_find_symbol(binary, term);

		if (!symbol && !g_ascii_isdigit(*term))
			return NULL;
		sum = formula_operation(
			binary->arena, sum, negative ? "-" : "+",
			symbol ? formula_leaf(binary->arena, FORMULA_ADDRESS,
					      (int64_t)symbol->address) :
				 formula_leaf(binary->arena, FORMULA_CONSTANT,
					      (int64_t)g_ascii_strtoull(term, NULL, 0)));
		text += strlen(term);
	}
	return sum;
}

/*
 * Reads displacement(%base,%index,scale), any part of which may be missing. With %rip for a base,
 * the displacement is a symbol, and so is the address already.
 */
static const struct formula *read_address(struct binary *binary, char *operand)
{
	struct arena *arena = binary->arena;
	const struct formula *address = read_sum(binary, strsep(&operand, "("));
	g_auto(GStrv) parts = g_strsplit_set(operand ?: "", ",)", -1);

	for (uint32_t i = 0; address && i < 2 && i < g_strv_length(parts); i++) {
		if (parts[i][0] != '%' || !strcmp(parts[i], "%rip"))
			continue;

		const struct formula *added = register_named(arena, parts[i] + 1);
		const int64_t scale = i && parts[2] ? g_ascii_strtoll(parts[2], NULL, 10) ?: 1 : 1;

		address = added ? formula_operation(
					  arena, address, "+",
					  formula_operation(
						  arena, added, "*",
						  formula_leaf(arena, FORMULA_CONSTANT, scale))) :
				  NULL;
	}
	return address;
}

const struct formula *x86_64_take_usdt_operand(struct binary *binary, char **text, bool *in_memory)
{
	const char *operand = strsep(text, " ");

	*in_memory = *operand != '%' && *operand != '$';
	if (*in_memory)
		return read_address(binary, arena_strdup(binary->arena, operand));
	if (*operand == '$')
		return read_sum(binary, operand + 1);
	return register_named(binary->arena, operand + 1) ?:
							    vector_named(binary->arena, operand + 1);
}
