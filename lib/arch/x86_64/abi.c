// SPDX-License-Identifier: GPL-2.0-or-later
/* The System V calling convention for x86-64, as far as values in general registers go. */
#include "lib/arch/x86_64/x86_64.h"

enum {
	LARGEST_IN_REGISTERS = 2 * X86_64_WORD,
	DEEPEST_RECORD = 20
};

const uint8_t x86_64_argument_registers[X86_64_ARGUMENT_COUNT] = { X86_64_ARGUMENT_REGISTERS };

static bool holds_only_integers(struct ctype *type, uint32_t depth)
{
	if (depth > DEEPEST_RECORD)
		return false;
	if (type->kind == CTYPE_ARRAY)
		return holds_only_integers(ctype_target(type), depth + 1);
	if (type->kind != CTYPE_RECORD)
		return !type->is_float && type->size;

	const ctype_member_list members = ctype_members(type);

	LIST_FOR_EACH(member, members)
		if (!holds_only_integers(member.type, depth + 1))
			return false;
	return true;
}

static piece_list in_registers(struct arena *arena, const uint8_t *registers, uint64_t size)
{
	piece_list pieces = { 0 };

	for (uint64_t done = 0; done < MIN(size, 2 * (uint64_t)X86_64_WORD); done += X86_64_WORD)
		LIST_APPEND(arena, pieces,
			    ((struct piece){ 8 * MIN(size - done, X86_64_WORD),
					     formula_leaf(arena, FORMULA_REGISTER, *registers++),
					     false }));
	return pieces;
}

void x86_64_place_parameters(struct arena *arena, c_variable_list parameters, struct ctype *result,
			     bool is_plain_c)
{
	/* A large result is written through a pointer, which is passed first. */
	uint64_t used = result->size > LARGEST_IN_REGISTERS, stack = X86_64_WORD;
	/* C++ passes some small classes by reference, and the debuginfo need not say which. */
	bool known = is_plain_c || result->kind != CTYPE_RECORD || used;

	for (uint32_t i = 0; i < parameters.count; i++) {
		struct c_variable *parameter = &parameters.items[i];
		struct ctype *type = parameter->type;
		const uint64_t words = (type->size + X86_64_WORD - 1) / X86_64_WORD;
		const bool is_small = type->size <= LARGEST_IN_REGISTERS;

		known &= type->is_float ? type->size <= X86_64_WORD :
					  (is_plain_c || type->kind != CTYPE_RECORD) &&
						  (!is_small || holds_only_integers(type, 0));
		parameter->pieces = (piece_list){ 0 };
		parameter->problem = NULL;
		if (!known) {
			parameter->problem = "cannot be found at the function's first instruction";
		} else if (type->is_float) {
			parameter->problem = "is in a floating-point register";
		} else if (is_small && used + words <= X86_64_ARGUMENT_COUNT) {
			parameter->pieces =
				in_registers(arena, x86_64_argument_registers + used, type->size);
			used += words;
		} else {
			parameter->pieces = whole_in(
				arena,
				formula_plus(arena,
					     formula_leaf(arena, FORMULA_REGISTER, X86_64_RSP),
					     (int64_t)stack),
				true);
			stack += words * X86_64_WORD;
		}
	}
}

void x86_64_place_result(struct arena *arena, struct c_variable *result)
{
	static const uint8_t registers[] = { X86_64_RAX, X86_64_RDX };

	if (result->type->size > LARGEST_IN_REGISTERS)
		result->pieces =
			whole_in(arena, formula_leaf(arena, FORMULA_REGISTER, X86_64_RAX), true);
	else if (holds_only_integers(result->type, 0))
		result->pieces = in_registers(arena, registers, result->type->size);
	else
		result->problem = "is in a floating-point register";
}

/* This is TLS variant II: the block ends at the thread pointer. */
int64_t x86_64_tls_block_offset(uint64_t size, uint64_t alignment)
{
	return -(int64_t)((size + alignment - 1) / alignment * alignment);
}
