// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a variable is, as a script's expression. */
#include "translator/cdata/lowering.h"

#include <string.h>

/* SPILE_WORD_BIAS */
enum {
	WORD_BIAS = 1
};

/* The arguments' types are those of the function's parameters, so each must have one already or be
 * a number. */
struct expr *runtime_call(struct lowering *lowering, struct location at, const char *symbol,
			  enum value_type type, uint32_t traits, ...)
{
	struct compilation *compilation = lowering->compilation;
	struct function *function = g_hash_table_lookup(compilation->runtime_functions, symbol);
	struct expr *call = expr_create(lowering->arena, EXPR_CALL, at);
	va_list arguments;

	va_start(arguments, traits);
	for (struct expr *argument; (argument = va_arg(arguments, struct expr *));)
		LIST_APPEND(lowering->arena, call->call.arguments, argument);
	va_end(arguments);
	if (!function) {
		function = ARENA_NEW(lowering->arena, struct function);
		*function = (struct function){ symbol, .type = type, .runtime_symbol = symbol,
					       .runtime_traits = traits };
		LIST_FOR_EACH(argument, call->call.arguments) {
			struct variable *parameter = ARENA_NEW(lowering->arena, struct variable);

			*parameter = (struct variable){ "value", .scope = SCOPE_PARAMETER,
							.type = argument->type ?: TYPE_NUMBER };
			LIST_APPEND(lowering->arena, function->parameters, parameter);
		}
		function->routine.effects = (struct effects){ .observable = !(traits & TRAIT_PURE),
							      .can_fail = traits & TRAIT_FAILS };
		g_hash_table_insert(compilation->runtime_functions, (char *)symbol, function);
	}
	call->call.name = symbol;
	call->call.function = function;
	return call;
}

#define NUMBER(value) expr_number(lowering->arena, at, (int64_t)(value))
#define PURE(symbol, ...) \
	runtime_call(lowering, at, symbol, TYPE_NUMBER, TRAIT_PURE, ##__VA_ARGS__, NULL)
#define FALLIBLE(symbol, ...) \
	runtime_call(lowering, at, symbol, TYPE_NUMBER, TRAIT_PURE | TRAIT_FAILS, __VA_ARGS__, NULL)

static struct expr *lower_user_address(struct lowering *lowering, struct binary *binary,
				       uint64_t address, struct location at)
{
	const struct site_scope *scope = scope_of(lowering);

	if (scope->place && scope->binary == binary)
		return expr_binary(lowering->arena, at, OP_ADD,
				   PURE("spile_event_word", NUMBER(WORD_BIAS)), NUMBER(address));
	return runtime_call(
		lowering, at, "spile_file_address", TYPE_NUMBER,
		TRAIT_PURE | TRAIT_FAILS | TRAIT_SLOW,
		NUMBER(address_book_add_file(&lowering->compilation->addresses, binary)),
		NUMBER(address - binary_first_address(binary)), NULL);
}

static struct expr *lower_address(struct lowering *lowering, struct binary *binary,
				  uint64_t address, struct location at)
{
	g_autoptr(GError) error = NULL;
	struct relative_address relative;

	if (binary->kind == BINARY_USER)
		return lower_user_address(lowering, binary, address, at);
	if (!address_book_relate(&lowering->compilation->addresses, binary, address, &relative,
				 &error)) {
		semantic_error(lowering->compilation, at, "%s", error->message);
		return NUMBER(0);
	}
	if (relative.anchor == ANCHOR_ABSOLUTE)
		return NUMBER(relative.offset);
	if (relative.anchor == ANCHOR_KERNEL)
		return PURE("spile_kernel_address", NUMBER(relative.offset));
	return FALLIBLE("spile_module_address", NUMBER(relative.anchor), NUMBER(relative.offset));
}

static enum operation operation_spelt(const char *spelling)
{
	enum operation op = OP_OR;

	while (strcmp(operations[op].spelling, spelling) != 0)
		op++;
	return op;
}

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
		return PURE("spile_register", NUMBER(formula->number));
	case FORMULA_ENTRY_REGISTER:
		keep_entry_registers(lowering);
		return FALLIBLE("spile_entry_register", left, NUMBER(formula->number));
	case FORMULA_EVENT_WORD:
		return PURE("spile_event_word", NUMBER(formula->number));
	case FORMULA_SYSCALL_ARGUMENT:
		return PURE("spile_syscall_argument", NUMBER(formula->number));
	case FORMULA_SYSCALL_RESULT:
		return PURE("spile_syscall_result");
	case FORMULA_THREAD_POINTER:
		return PURE("spile_thread_pointer");
	case FORMULA_LOAD:
		return place_read(
			lowering,
			&(struct place){
				ctype_integer(lowering->arena, (uint64_t)formula->number, false),
				at, left, .in_user = variable->binary->kind == BINARY_USER });
	case FORMULA_OPERATION:
		return expr_binary(lowering->arena, at, operation_spelt(formula->operation), left,
				   lower_formula(lowering, variable, formula->right, at));
	}
	return NUMBER(formula->number);
}
