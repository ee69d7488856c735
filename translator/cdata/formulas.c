// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns a formula (lib/ctypes/variable.h) into a script's expression. */
#include "translator/cdata/lowering.h"

#include <string.h>

struct expr *call_intrinsic(struct lowering *lowering, struct location at, enum intrinsic_id id,
			    ...)
{
	struct function **function = &lowering->compilation->intrinsic_functions[id];
	struct expr *call = expr_create(lowering->arena, EXPR_CALL, at);
	va_list arguments;

	va_start(arguments, id);
	for (struct expr *argument; (argument = va_arg(arguments, struct expr *));)
		LIST_APPEND(lowering->arena, call->call.arguments, argument);
	va_end(arguments);
	if (!*function)
		*function = intrinsic_declare(lowering->arena, &intrinsics[id]);
	g_assert(call->call.arguments.count == (*function)->parameters.count);
	call->call.name = (*function)->name;
	call->call.function = *function;
	return call;
}

#define NUMBER(value) expr_number(lowering->arena, at, (int64_t)(value))
#define CALL(symbol, ...) call_intrinsic(lowering, at, INTRINSIC_##symbol, ##__VA_ARGS__, NULL)

/*
 * A probe in the same file is told where that is loaded. Any other must look the file up in the
 * process.
 */
struct expr *lower_user_address(struct lowering *lowering, struct binary *binary, uint64_t address,
				struct location at)
{
	const struct site_scope *scope = scope_of(lowering);

	if (scope->place && scope->binary == binary)
		return expr_binary(lowering->arena, at, OP_ADD,
				   CALL(spile_event_word, NUMBER(SPILE_WORD_BIAS)),
				   NUMBER(address));
	return CALL(spile_file_address,
		    NUMBER(address_book_add_file(&lowering->compilation->addresses, binary)),
		    NUMBER(address - binary_first_address(binary)));
}

static struct expr *lower_address(struct lowering *lowering, struct binary *binary,
				  uint64_t address, struct location at)
{
	g_autoptr(GError) error = NULL;
	struct spile_address relative;

	if (binary->kind == BINARY_USER)
		return lower_user_address(lowering, binary, address, at);
	if (!address_book_relate(&lowering->compilation->addresses, binary, address, &relative,
				 &error)) {
		semantic_error(lowering->compilation, at, "%s", error->message);
		return NUMBER(0);
	}
	if (relative.anchor == SPILE_ABSOLUTE)
		return NUMBER(relative.offset);
	if (relative.anchor == SPILE_IN_KERNEL)
		return CALL(spile_kernel_address, NUMBER(relative.offset));
	return CALL(spile_module_address, NUMBER(relative.anchor), NUMBER(relative.offset));
}

static enum operation operation_spelt(const char *spelling)
{
	enum operation op = OP_OR;

	while (strcmp(operations[op].spelling, spelling) != 0)
		op++;
	return op;
}

static const enum intrinsic_id float_intrinsics[] = {
	[FLOAT_ADD] = INTRINSIC_spile_fp_add,
	[FLOAT_MULTIPLY] = INTRINSIC_spile_fp_multiply,
	[FLOAT_DIVIDE] = INTRINSIC_spile_fp_divide,
	[FLOAT_FROM_INTEGER] = INTRINSIC_spile_fp_from_integer,
	[FLOAT_WIDEN] = INTRINSIC_spile_fp_from_single,
	[FLOAT_NARROW] = INTRINSIC_spile_fp_to_single,
};

struct expr *lower_formula(struct lowering *lowering, const struct c_variable *variable,
			   const struct formula *formula, struct location at)
{
	struct expr *left =
		formula->left ? lower_formula(lowering, variable, formula->left, at) : NULL;

	switch (formula->kind) {
	case FORMULA_CONSTANT:
		break;
	case FORMULA_ADDRESS:
		return lower_address(lowering, variable->binary, (uint64_t)formula->number, at);
	case FORMULA_REGISTER:
		return CALL(spile_register, NUMBER(formula->number));
	case FORMULA_ENTRY_REGISTER:
		keep_entry_registers(lowering, false);
		return CALL(spile_entry_register, left, NUMBER(formula->number));
	case FORMULA_VECTOR_WORD:
		return CALL(spile_vector_word, NUMBER(formula->number));
	case FORMULA_ENTRY_VECTOR_WORD:
		keep_entry_registers(lowering, true);
		return CALL(spile_entry_vector, left, NUMBER(formula->number / 2));
	case FORMULA_EVENT_WORD:
		return CALL(spile_event_word, NUMBER(formula->number));
	case FORMULA_SYSCALL_ARGUMENT:
		return CALL(spile_syscall_argument, NUMBER(formula->number));
	case FORMULA_SYSCALL_RESULT:
		return CALL(spile_syscall_result);
	case FORMULA_TLS_BLOCK:
		return lower_tls_block(lowering, variable, at);
	case FORMULA_LOAD:
		return place_read(
			lowering,
			&(struct place){
				ctype_integer(lowering->arena, (uint64_t)formula->number, false),
				at, left, .in_user = variable->binary->kind == BINARY_USER });
	case FORMULA_OPERATION:
		return expr_binary(lowering->arena, at, operation_spelt(formula->operation), left,
				   lower_formula(lowering, variable, formula->right, at));
	case FORMULA_FLOAT_OPERATION:
		return call_intrinsic(
			lowering, at, float_intrinsics[formula->number], left,
			formula->right ? lower_formula(lowering, variable, formula->right, at) :
					 NULL,
			NULL);
	}
	return NUMBER(formula->number);
}
