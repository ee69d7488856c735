// SPDX-License-Identifier: GPL-2.0-or-later
/* Moves through C objects, and reads and writes them. */
#include "translator/cdata/lowering.h"

#define NUMBER(value) expr_number(lowering->arena, place->at, (int64_t)(value))
#define OPERATE(left, op, right) expr_binary(lowering->arena, place->at, op, left, right)

static void explain_missing(struct lowering *lowering, const struct c_variable *variable,
			    const char *problem, struct location at)
{
	const struct site_scope *scope = scope_of(lowering);

	semantic_error(lowering->compilation, at, "$%s %s", variable->name, problem)->hint =
		scope->place && scope->binary == variable->binary && !lowering->is_trial ?
			code_readable_lines(scope->place, variable) :
			NULL;
}

/*
 * Whether it is a per-CPU variable whose template could be read by mistake. In an older kernel one
 * lies at a low address, where a read fails by itself.
 */
static bool is_readable_per_cpu(const struct c_variable *variable)
{
	const struct formula *address = variable->pieces.items[0].formula;

	return variable->binary && variable->binary->kind == BINARY_KERNEL && address &&
	       address->kind == FORMULA_ADDRESS && address->number < 0 &&
	       kernel_address_is_per_cpu(variable->binary, (uint64_t)address->number);
}

bool place_of_variable(struct lowering *lowering, const struct c_variable *variable,
		       struct location at, struct place *place)
{
	*place = (struct place){ variable->type, at, .variable = variable,
				 .in_user = variable->binary &&
					    variable->binary->kind == BINARY_USER };
	if (variable->problem)
		explain_missing(lowering, variable, variable->problem, at);
	else if (!variable->pieces.items[0].bits && variable->pieces.items[0].in_memory)
		place->base =
			lower_formula(lowering, variable, variable->pieces.items[0].formula, at);
	place->is_per_cpu = place->base && is_readable_per_cpu(variable);
	return !variable->problem;
}

static struct expr *with_pointer(struct expr *expr, struct ctype *target, bool in_user)
{
	expr->pointer = (struct c_pointer){ target, .in_user = in_user };
	return expr;
}

struct expr *place_address(struct lowering *lowering, const struct place *place)
{
	if (!place->base || place->bit_count) {
		semantic_error(lowering->compilation, place->at,
			       place->base ? "a bit field has no address" :
					     "this is not in memory here, so it has no address");
		return NULL;
	}
	return with_pointer(
		place->offset ? OPERATE(place->base, OP_ADD, NUMBER(place->offset)) :
				expr_unary(lowering->arena, place->at, OP_PLUS, place->base),
		place->type->kind == CTYPE_ARRAY ? ctype_target(place->type) : place->type,
		place->in_user);
}

/* A packed bit field can run on past the unit that its type would make. */
static uint32_t bytes_spanned(const struct place *place)
{
	return place->first_bit + place->bit_count > 8 * place->type->size ?
		       sizeof(uint64_t) :
		       (uint32_t)place->type->size;
}

static struct expr *load(struct lowering *lowering, const struct place *place)
{
	struct expr *expr = expr_create(lowering->arena, EXPR_LOAD, place->at);

	expr->load.address =
		place->offset ? OPERATE(place->base, OP_ADD, NUMBER(place->offset)) : place->base;
	expr->load.size = (uint8_t)bytes_spanned(place);
	expr->load.first_bit = (uint8_t)place->first_bit;
	expr->load.bit_count = (uint8_t)(place->bit_count ?: 8U * expr->load.size);
	expr->load.is_signed = place->type->is_signed;
	expr->load.cannot_fault = place->surely_mapped;
	expr->load.in_user_space = place->in_user;
	return expr;
}

/* Extracts `count` bits from bit `first` of a word, and extends them to 64. */
static struct expr *take_bits(struct lowering *lowering, const struct place *place,
			      struct expr *word, uint64_t first, uint64_t count, bool is_signed)
{
	return count == 64 ? expr_unary(lowering->arena, place->at, OP_PLUS, word) :
			     OPERATE(OPERATE(word, OP_SHIFT_LEFT, NUMBER(64 - first - count)),
				     is_signed ? OP_SHIFT_RIGHT : OP_SHIFT_RIGHT_LOGICAL,
				     NUMBER(64 - count));
}

/* Gives `count` bits from bit `first` of the piece, or NULL if it does not have them. */
static struct expr *read_piece(struct lowering *lowering, const struct place *place,
			       struct piece piece, uint64_t first, uint64_t count)
{
	if (!piece.formula || (!piece.in_memory && first + count > 64))
		return NULL;

	struct expr *value = lower_formula(lowering, place->variable, piece.formula, place->at);
	const uint64_t bytes = (first % 8 + count + 7) / 8;

	if (!piece.in_memory)
		return take_bits(lowering, place, value, first, count, false);
	return load(lowering, &(struct place){ ctype_integer(lowering->arena,
							     bytes > 4 ? 8 :
							     bytes > 2 ? 4 :
									 bytes,
							     false),
					       place->at, value, .offset = (int64_t)first / 8,
					       .first_bit = first % 8, .bit_count = (uint32_t)count,
					       .in_user = place->in_user });
}

/* Assembles the value of a place that has no address from each piece that overlaps it. */
static struct expr *gather(struct lowering *lowering, const struct place *place)
{
	const uint64_t first = 8 * (uint64_t)place->offset + place->first_bit,
		       count = place->bit_count ?: 8 * place->type->size;
	uint64_t start = 0, found = 0;
	struct expr *value = NULL;

	LIST_FOR_EACH(piece, place->variable->pieces) {
		const uint64_t end = piece.bits ? start + piece.bits : UINT64_MAX;
		const uint64_t from = MAX(first, start), to = MIN(first + count, end);
		struct expr *part =
			from < to ? read_piece(lowering, place, piece, from - start, to - from) :
				    NULL;

		if (part) {
			value = value ? OPERATE(value, OP_BIT_OR,
						OPERATE(part, OP_SHIFT_LEFT,
							NUMBER(from - first))) :
					part;
			found += to - from;
		}
		start = end;
	}
	if (found == count)
		return place->type->is_signed ? take_bits(lowering, place, value, 0, count, true) :
						value;
	explain_missing(lowering, place->variable, "is partly optimised away here", place->at);
	return NULL;
}

static bool require_number(struct lowering *lowering, const struct place *place)
{
	const enum ctype_kind kind = place->type->kind;

	if (place->is_per_cpu) {
		semantic_error(lowering->compilation, place->at,
			       "this is a per-CPU variable, which has no one value")
			->hint =
			"take its address with &, and add a CPU's entry in __per_cpu_offset";
		return false;
	}
	if (kind == CTYPE_INTEGER || kind == CTYPE_POINTER)
		return true;
	if (place->type->is_float && place->type->size > sizeof(double)) {
		semantic_error(lowering->compilation, place->at,
			       "this is %s, which is wider than a script's numbers",
			       place->type->name);
		return false;
	}
	semantic_error(lowering->compilation, place->at, "this is %s, which is not a number",
		       place->type->name)
		->hint =
		kind == CTYPE_RECORD ?
			"name one of its members with '->', take its address with '&', or print it with a '$' after it" :
			NULL;
	return false;
}

/* A floating-point number reads as the bits of a double, for the functions that work on those. */
struct expr *place_read(struct lowering *lowering, const struct place *place)
{
	struct ctype *type = place->type;

	if (place->is_pointee || type->kind == CTYPE_ARRAY)
		return place_address(lowering, place);
	if (!(type->is_float && (type->size == 4 || type->size == 8)) &&
	    !require_number(lowering, place))
		return NULL;

	struct expr *value = place->base ? load(lowering, place) : gather(lowering, place);

	if (value && type->kind == CTYPE_OTHER && !type->is_complex && type->size == sizeof(float))
		return widen_float(lowering, value);
	return value && type->kind == CTYPE_POINTER ?
		       with_pointer(value, ctype_target(type), place->in_user) :
		       value;
}

struct expr *place_write(struct lowering *lowering, const struct place *place, struct expr *value)
{
	if (!require_number(lowering, place))
		return NULL;

	const uint64_t mask = place->bit_count && place->bit_count < 64 ?
				      ((UINT64_C(1) << place->bit_count) - 1) << place->first_bit :
				      UINT64_MAX;

	if (place->base)
		return call_intrinsic(lowering, place->at, INTRINSIC_spile_write_bits,
				      OPERATE(place->base, OP_ADD, NUMBER(place->offset)),
				      OPERATE(value, OP_SHIFT_LEFT, NUMBER(place->first_bit)),
				      NUMBER(bytes_spanned(place)), NUMBER(mask),
				      NUMBER(place->in_user), NULL);

	const struct c_variable *variable = place->variable;
	const struct formula *formula =
		variable->pieces.count == 1 && variable->type == place->type ?
			variable->pieces.items[0].formula :
			NULL;
	const bool is_word = formula && variable->is_read_back;

	if (is_word || (formula && formula->kind == FORMULA_REGISTER))
		return call_intrinsic(lowering, place->at,
				      is_word ? INTRINSIC_spile_set_event_word :
						INTRINSIC_spile_set_register,
				      NUMBER(formula->number),
				      take_bits(lowering, place, value, 0, 8 * place->type->size,
						place->type->is_signed),
				      NULL);
	semantic_error(
		lowering->compilation, place->at,
		"$%s cannot be changed: here it is a copy, or is worked out from other values",
		variable->name);
	return NULL;
}

bool place_follow_pointer(struct lowering *lowering, struct place *place)
{
	struct expr *address = place_read(lowering, place);

	*place = (struct place){ ctype_target(place->type), place->at, address,
				 .in_user = place->in_user };
	return address;
}

/*
 * A bit field is loaded with the aligned unit that it starts in, unless it was packed across two.
 */
void place_enter_member(struct place *place, const struct ctype_member *member)
{
	uint64_t unit = member->bit_size ? 8 * member->type->size : 8;

	if (!unit || member->bit_offset % unit + member->bit_size > unit)
		unit = 8;
	place->type = member->type;
	place->offset += (int64_t)(member->bit_offset - member->bit_offset % unit) / 8;
	place->first_bit = (uint32_t)(member->bit_offset % unit);
	place->bit_count = MIN(member->bit_size, 64 - place->first_bit);
}

static bool step_to_member(struct lowering *lowering, struct place *place, const char *name)
{
	struct ctype_member member;

	if (place->type->kind == CTYPE_POINTER && !place_follow_pointer(lowering, place))
		return false;
	if (place->type->kind == CTYPE_ARRAY)
		place->type = ctype_target(place->type);
	if (place->type->kind != CTYPE_RECORD) {
		semantic_error(lowering->compilation, place->at,
			       "'->%s' needs a struct or a union whose members are known, not %s",
			       name, place->type->name);
		return false;
	}
	if (!ctype_find_member(place->type, name, &member)) {
		semantic_error(lowering->compilation, place->at, "%s has no member '%s'",
			       place->type->name, name)
			->hint = ctype_member_hint(lowering->arena, place->type, name);
		return false;
	}
	place_enter_member(place, &member);
	return true;
}

static bool step_to_element(struct lowering *lowering, struct place *place, struct expr *index,
			    bool is_pointee)
{
	if (place->type->kind == CTYPE_POINTER && !is_pointee) {
		if (!place_follow_pointer(lowering, place))
			return false;
	} else if (place->type->kind == CTYPE_ARRAY) {
		place->type = ctype_target(place->type);
	} else if (!is_pointee) {
		semantic_error(lowering->compilation, place->at,
			       "'[ ]' needs an array or a pointer, not %s", place->type->name);
		return false;
	}
	place->surely_mapped = false;
	if (index->kind == EXPR_NUMBER)
		place->offset += (int64_t)((uint64_t)index->number * place->type->size);
	else if (place->base)
		place->base = OPERATE(place->base, OP_ADD,
				      OPERATE(index, OP_MULTIPLY, NUMBER(place->type->size)));
	else
		semantic_error(lowering->compilation, place->at,
			       "this array is in registers here, so its index must be a literal");
	return index->kind == EXPR_NUMBER || place->base;
}

bool place_step(struct lowering *lowering, struct place *place, struct access_step step)
{
	const bool is_pointee = place->is_pointee;

	place->at = step.at;
	place->is_pointee = false;
	return step.member ? step_to_member(lowering, place, step.member) :
			     step_to_element(lowering, place, step.index, is_pointee);
}
