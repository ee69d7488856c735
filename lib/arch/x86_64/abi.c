// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The System V calling convention for x86-64. As in the psABI's "Parameter Passing", each eightbyte
 * of a value gets a class, and the classes decide which registers hold it.
 */
#include "lib/arch/x86_64/x86_64.h"

#include <string.h>

enum {
	MOST_EIGHTBYTES = 2,
	LARGEST_IN_REGISTERS = MOST_EIGHTBYTES * X86_64_WORD,
	DEEPEST_RECORD = 20,
	MOST_VISITED = 10000 /* types within one value, since a damaged file can have loops */
};

/* Where two members share an eightbyte, the later of their classes wins. */
enum abi_class {
	CLASS_NONE,
	CLASS_SSEUP,
	CLASS_SSE,
	CLASS_INTEGER,
};

struct classification {
	enum abi_class eightbytes[MOST_EIGHTBYTES];
	uint64_t alignment;
	uint32_t visited;
	bool is_memory; /* it is copied to the stack, or returned through a hidden pointer */
	bool is_by_reference; /* C++ passes its address */
	bool has_x87; /* it holds a long double */
	bool is_unknown; /* the debuginfo does not settle where it is */
};

/* The registers that pass values in one direction, and how many of them are taken. */
struct allocation {
	const uint8_t *integers;
	uint32_t integer_count, vector_count;
	uint32_t integers_used, vectors_used;
};

const uint8_t x86_64_argument_registers[X86_64_ARGUMENT_COUNT] = { X86_64_ARGUMENT_REGISTERS };

static void merge_class(struct classification *value, uint64_t first_bit, uint64_t bits,
			enum abi_class class)
{
	for (uint64_t i = first_bit / 64; i < MOST_EIGHTBYTES && 64 * i < first_bit + bits; i++)
		value->eightbytes[i] = MAX(value->eightbytes[i], class);
}

/* Classifies a number, a pointer or a SIMD vector. */
static void classify_scalar(struct classification *value, const struct ctype *type,
			    uint64_t first_bit)
{
	const uint64_t part = type->is_complex ? type->size / 2 : type->size;
	const bool is_wide = part > X86_64_WORD;

	/* A vector of over 16 bytes is in a register only if the code was compiled for AVX. */
	if (!part || part > LARGEST_IN_REGISTERS) {
		value->is_unknown = true;
		return;
	}
	value->alignment = MAX(value->alignment, part);
	value->is_memory |= first_bit % (8 * part) != 0;
	if (!type->is_float && !type->is_vector) {
		merge_class(value, first_bit, 8 * type->size, CLASS_INTEGER);
	} else if (is_wide && type->is_float && !strstr(type->name, "128")) {
		/* Only its name tells a long double from a __float128. */
		value->has_x87 = true;
	} else {
		merge_class(value, first_bit, is_wide ? 64 : 8 * type->size, CLASS_SSE);
		merge_class(value, first_bit, 8 * type->size, CLASS_SSEUP);
	}
}

static void classify_part(struct classification *value, struct ctype *type, uint64_t first_bit,
			  uint32_t depth);

static void classify_members(struct classification *value, struct ctype *record, uint64_t first_bit,
			     uint32_t depth)
{
	const ctype_member_list members = ctype_members(record);
	const bool was_by_reference = value->is_by_reference;

	LIST_FOR_EACH(member, members) {
		if (member.bit_size)
			merge_class(value, first_bit + member.bit_offset, member.bit_size,
				    CLASS_INTEGER);
		else
			classify_part(value, member.type, first_bit + member.bit_offset, depth + 1);
	}
	if (record->passing != PASSED_AS_MEMBERS_ARE)
		value->is_by_reference = was_by_reference || record->passing == PASSED_BY_REFERENCE;
}

static void classify_part(struct classification *value, struct ctype *type, uint64_t first_bit,
			  uint32_t depth)
{
	value->alignment = MAX(value->alignment, type->alignment);
	if (depth > DEEPEST_RECORD || value->visited++ > MOST_VISITED) {
		value->is_unknown = true;
	} else if (type->kind == CTYPE_RECORD) {
		classify_members(value, type, first_bit, depth);
	} else if (type->kind == CTYPE_ARRAY && !type->is_vector) {
		struct ctype *element = ctype_target(type);

		for (uint64_t at = 0; at < MIN(type->size, LARGEST_IN_REGISTERS);
		     at += element->size ?: LARGEST_IN_REGISTERS)
			classify_part(value, element, first_bit + 8 * at, depth + 1);
	} else {
		classify_scalar(value, type, first_bit);
	}
}

static struct classification classify(struct ctype *type)
{
	struct classification value = { .alignment = X86_64_WORD };
	enum abi_class *classes = value.eightbytes;

	if (type->kind == CTYPE_VOID)
		return value;
	classify_part(&value, type, 0, 0);
	/* A complex long double is the one large value that is returned in registers. */
	if (type->size > LARGEST_IN_REGISTERS && !(value.has_x87 && type->is_complex))
		value.is_memory = true;
	value.is_memory |= value.has_x87 && (classes[0] || classes[1]);
	value.is_unknown &= !value.is_by_reference;
	if (classes[1] == CLASS_SSEUP && classes[0] != CLASS_SSE)
		classes[1] = CLASS_SSE;
	return value;
}

static bool has_room(const struct allocation *registers, const struct classification *value)
{
	uint32_t integers = registers->integers_used, vectors = registers->vectors_used;

	for (uint32_t i = 0; i < MOST_EIGHTBYTES; i++) {
		integers += value->eightbytes[i] == CLASS_INTEGER;
		vectors += value->eightbytes[i] == CLASS_SSE;
	}
	return integers <= registers->integer_count && vectors <= registers->vector_count;
}

/* Takes the next register for an eightbyte. Padding takes none, and gives NULL. */
static const struct formula *take_register(struct arena *arena, struct allocation *registers,
					   enum abi_class class)
{
	switch (class) {
	case CLASS_INTEGER:
		return formula_leaf(arena, FORMULA_REGISTER,
				    registers->integers[registers->integers_used++]);
	case CLASS_SSE:
		return formula_vector_word(arena, registers->vectors_used++, 0);
	case CLASS_SSEUP:
		return formula_vector_word(arena, registers->vectors_used - 1, 1);
	case CLASS_NONE:
		break;
	}
	return NULL;
}

static piece_list in_registers(struct arena *arena, struct allocation *registers,
			       const struct classification *value, uint64_t size)
{
	piece_list pieces = { 0 };

	for (uint64_t i = 0; i < MOST_EIGHTBYTES && (!i || i * X86_64_WORD < size); i++)
		LIST_APPEND(arena, pieces,
			    ((struct piece){ 8 * MIN(size - i * X86_64_WORD, X86_64_WORD),
					     take_register(arena, registers, value->eightbytes[i]),
					     false }));
	return pieces;
}

/* Takes room among the arguments on the stack, which follow the return address. */
static const struct formula *take_stack(struct arena *arena, uint64_t *used, uint64_t size,
					uint64_t alignment)
{
	const uint64_t offset = (*used + alignment - 1) / alignment * alignment;

	*used = offset + size;
	return formula_plus(arena, formula_leaf(arena, FORMULA_REGISTER, X86_64_RSP),
			    (int64_t)(X86_64_WORD + offset));
}

/* Returns false if the parameter cannot be placed, and so neither can those after it. */
static bool place_parameter(struct arena *arena, struct c_variable *parameter,
			    struct allocation *registers, uint64_t *stack)
{
	struct ctype *type = parameter->type;
	const struct classification value = classify(type);

	if (value.is_unknown)
		return false;
	if (value.is_by_reference) {
		parameter->pieces = whole_in(
			arena,
			registers->integers_used < registers->integer_count ?
				take_register(arena, registers, CLASS_INTEGER) :
				formula_load(arena,
					     take_stack(arena, stack, X86_64_WORD, X86_64_WORD),
					     X86_64_WORD),
			true);
	} else if (!value.is_memory && !value.has_x87 && has_room(registers, &value)) {
		parameter->pieces = in_registers(arena, registers, &value, type->size);
	} else if (type->kind == CTYPE_OTHER && !type->is_float && type->size > X86_64_WORD) {
		/* Compilers disagree about an __int128 for which the registers run out. */
		return false;
	} else {
		parameter->pieces = whole_in(
			arena, take_stack(arena, stack, type->size, value.alignment), true);
	}
	return true;
}

void x86_64_place_parameters(struct arena *arena, c_variable_list parameters, struct ctype *result,
			     enum call_convention convention)
{
	const struct classification returned = classify(result);
	/* A result in memory is written through a pointer, which is passed first. */
	struct allocation registers = { x86_64_argument_registers, X86_64_ARGUMENT_COUNT,
					X86_64_VECTOR_ARGUMENT_COUNT,
					.integers_used =
						returned.is_memory || returned.is_by_reference };
	const bool is_c = convention == CONVENTION_C;
	bool known = convention != CONVENTION_UNKNOWN && !returned.is_unknown &&
		     (is_c || result->kind != CTYPE_RECORD || result->size > LARGEST_IN_REGISTERS);
	uint64_t stack = 0;

	for (uint32_t i = 0; i < parameters.count; i++) {
		struct c_variable *parameter = &parameters.items[i];

		parameter->pieces = (piece_list){ 0 };
		known = known && (is_c || parameter->type->kind != CTYPE_RECORD) &&
			place_parameter(arena, parameter, &registers, &stack);
		parameter->problem =
			known ? NULL : "cannot be found at the function's first instruction";
	}
}

void x86_64_place_result(struct arena *arena, struct c_variable *result,
			 enum call_convention convention)
{
	static const uint8_t integers[] = { X86_64_RAX, X86_64_RDX };
	struct allocation registers = { integers, MOST_EIGHTBYTES,
					.vector_count = MOST_EIGHTBYTES };
	const struct classification value = classify(result->type);
	const bool has_vectors =
		value.eightbytes[0] == CLASS_SSE || value.eightbytes[1] == CLASS_SSE;
	const bool is_compound = result->type->kind == CTYPE_RECORD ||
				 result->type->kind == CTYPE_ARRAY || result->type->is_complex;

	if (value.is_unknown)
		result->problem = "cannot be found, since its type does not say how it is returned";
	else if (value.is_memory || value.is_by_reference)
		result->pieces =
			whole_in(arena, formula_leaf(arena, FORMULA_REGISTER, X86_64_RAX), true);
	else if (value.has_x87)
		result->problem = "is a long double in an x87 register, which Spile cannot read";
	else if (has_vectors && is_compound && convention != CONVENTION_C)
		result->problem =
			"cannot be found, since its language need not return it as C does";
	else
		result->pieces = in_registers(arena, &registers, &value, result->type->size);
}

/* This is TLS variant II: the block ends at the thread pointer. */
int64_t x86_64_tls_block_offset(uint64_t size, uint64_t alignment)
{
	return -(int64_t)((size + alignment - 1) / alignment * alignment);
}
