// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/intrinsics.h"

#include "runtime/common/intrinsics.h"

#include <string.h>

/* clang-format off */
#define RESULT_LONG TYPE_NUMBER
#define RESULT_STRING TYPE_STRING
#define RESULT_VOID TYPE_UNKNOWN

#define LONG(name) { #name, TYPE_NUMBER, NULL }
#define STRING(name) { #name, TYPE_STRING, NULL }
/* The cast has the compiler check that the enum exists. */
#define ENUM(tag, name) { #name, TYPE_NUMBER + (int)(enum tag)0, #tag }
#define INTRINSIC(result, symbol, traits, ...)                                            \
	static const struct intrinsic_parameter parameters_##symbol[] = { __VA_ARGS__ };  \
	static const struct intrinsic_signature signature_##symbol = {                    \
		#symbol, RESULT_##result,                                                 \
		sizeof(parameters_##symbol) / sizeof(struct intrinsic_parameter),         \
		parameters_##symbol                                                       \
	};
#define INLINE_INTRINSIC INTRINSIC
#define INTRINSIC_VARIANT(name, symbol, traits)
#include "runtime/common/intrinsics.def"

const struct intrinsic intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC_VARIANT(name, symbol, traits) { #name, &signature_##symbol, traits },
#define INTRINSIC(result, symbol, traits, ...) INTRINSIC_VARIANT(symbol, symbol, traits)
#define INLINE_INTRINSIC INTRINSIC
#include "runtime/common/intrinsics.def"
};

/* Each list of enumerators ends with one that has no name. */
static const struct {
	const char *tag;
	const struct shared_enumerator *enumerators;
} shared_enums[] = {
#define ENUMERATOR(enumerator, ...) { .name = #enumerator, .value = (enumerator) },
#define SHARED_ENUM(tag, list) { #tag, (const struct shared_enumerator[]){ list { 0 } } },
#define SHARED_FLAG(tag, no, yes) SHARED_ENUM(tag, ENUMERATOR(no) ENUMERATOR(yes))
#include "runtime/common/intrinsics.def"
};
/* clang-format on */

const struct intrinsic *intrinsic_find(const char *name)
{
	for (enum intrinsic_id id = 0; id < INTRINSIC_COUNT; id++)
		if (!strcmp(intrinsics[id].name, name))
			return &intrinsics[id];
	return NULL;
}

bool intrinsic_fits(const struct intrinsic *intrinsic, const struct function *function)
{
	const struct intrinsic_signature *signature = intrinsic->signature;

	if (function->type != signature->result ||
	    function->parameters.count != signature->parameter_count)
		return false;
	for (uint32_t i = 0; i < signature->parameter_count; i++)
		if (function->parameters.items[i]->type != signature->parameters[i].type)
			return false;
	return true;
}

struct function *intrinsic_declare(struct arena *arena, const struct intrinsic *intrinsic)
{
	const struct intrinsic_signature *signature = intrinsic->signature;
	struct function *function = ARENA_NEW(arena, struct function);

	function->name = intrinsic->name;
	function->type = signature->result;
	function->intrinsic = intrinsic;
	function->routine.effects = intrinsic_effects(intrinsic);
	for (uint32_t i = 0; i < signature->parameter_count; i++) {
		struct variable *parameter = ARENA_NEW(arena, struct variable);

		*parameter = (struct variable){ .name = signature->parameters[i].name,
						.scope = SCOPE_PARAMETER,
						.type = signature->parameters[i].type };
		LIST_APPEND(arena, function->parameters, parameter);
	}
	return function;
}

bool shared_enumerator_find(const char *name, struct shared_enumerator *enumerator)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shared_enums); i++) {
		for (const struct shared_enumerator *at = shared_enums[i].enumerators; at->name;
		     at++) {
			if (!strcmp(at->name, name)) {
				*enumerator = *at;
				enumerator->shared_enum = shared_enums[i].tag;
				return true;
			}
		}
	}
	return false;
}
