// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/ctypes/variable.h"

#include <inttypes.h>

static const struct formula *keep(struct arena *arena, struct formula formula)
{
	return arena_copy(arena, &formula, sizeof(formula));
}

const struct formula *formula_leaf(struct arena *arena, enum formula_kind kind, int64_t number)
{
	return keep(arena, (struct formula){ kind, .number = number });
}

const struct formula *formula_operation(struct arena *arena, const struct formula *left,
					const char *operation, const struct formula *right)
{
	return keep(arena,
		    (struct formula){ FORMULA_OPERATION, 0, operation, left, .right = right });
}

const struct formula *formula_plus(struct arena *arena, const struct formula *left, int64_t number)
{
	return number ? formula_operation(arena, left, "+",
					  formula_leaf(arena, FORMULA_CONSTANT, number)) :
			left;
}

const struct formula *formula_load(struct arena *arena, const struct formula *address, int64_t size)
{
	return keep(arena, (struct formula){ FORMULA_LOAD, size, .left = address });
}

const struct formula *formula_vector_word(struct arena *arena, uint32_t vector, uint32_t half)
{
	return formula_leaf(arena, FORMULA_VECTOR_WORD, 2 * (int64_t)vector + half);
}

piece_list whole_in(struct arena *arena, const struct formula *formula, bool in_memory)
{
	piece_list pieces = { 0 };

	LIST_APPEND(arena, pieces, ((struct piece){ 0, formula, in_memory }));
	return pieces;
}

static bool reads_lost_vector(const struct formula *formula, const struct lost_vectors *lost)
{
	if (!formula)
		return false;
	if (formula->kind == FORMULA_VECTOR_WORD)
		return lost->here >> formula->number / 2 & 1;
	if (formula->kind == FORMULA_ENTRY_VECTOR_WORD)
		return lost->at_entry >> formula->number / 2 & 1;
	return reads_lost_vector(formula->left, lost) || reads_lost_vector(formula->right, lost);
}

void c_variable_lose_vectors(struct arena *arena, struct c_variable *variable,
			     const struct lost_vectors *lost)
{
	bool has_lost = false, has_kept = false;

	for (uint32_t i = 0; i < variable->pieces.count; i++) {
		if (reads_lost_vector(variable->pieces.items[i].formula, lost)) {
			LIST_UNSHARE(arena, variable->pieces);
			variable->pieces.items[i].formula = NULL;
			has_lost = true;
		}
		has_kept |= variable->pieces.items[i].formula != NULL;
	}
	if (has_lost && !has_kept) {
		variable->pieces.count = 0;
		variable->problem = lost->problem;
	}
}

static void describe_formula(const struct formula *formula, GString *out)
{
	if (!formula)
		return;
	g_string_append_printf(out, "(%d %" PRId64 "%s", formula->kind, formula->number,
			       formula->operation ?: "");
	describe_formula(formula->left, out);
	describe_formula(formula->right, out);
	g_string_append_c(out, ')');
}

void c_variable_describe(const struct c_variable *variable, GString *out)
{
	struct ctype *type = variable->type;

	g_string_append_printf(
		out, "%s:%s:%s:%" PRIu64 ":%d:%p:%s", variable->name, variable->type_name,
		type->name, type->kind == CTYPE_POINTER ? ctype_target(type)->size : type->size,
		variable->is_parameter, (void *)variable->binary, variable->problem ?: "");
	LIST_FOR_EACH(piece, variable->pieces) {
		g_string_append_printf(out, " %" PRIu64 "%s", piece.bits,
				       piece.in_memory ? "@" : "=");
		describe_formula(piece.formula, out);
	}
	g_string_append_c(out, ';');
}
