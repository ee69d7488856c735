// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls of the script's functions and of intrinsics. */
#include "translator/analysis/effects.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/intrinsics.h"
#include "translator/syntax/walk.h"

enum {
	/* A chain of calls that is no deeper than this fits any stack that a handler starts on. */
	DEEPEST_UNGUARDED_CHAIN = 3,
	MOST_NODES_OF_A_SMALL_FUNCTION = 20,
};

bool function_is_guarded(const struct function *function)
{
	const struct effects *effects = &function->routine.effects;

	return effects->recurses || effects->call_depth > DEEPEST_UNGUARDED_CHAIN;
}

bool function_is_small(const struct function *function)
{
	return location_is_from(function->at, SOURCE_SPILE) && !function_is_guarded(function) &&
	       stmt_node_count(function->routine.body, MOST_NODES_OF_A_SMALL_FUNCTION) <=
		       MOST_NODES_OF_A_SMALL_FUNCTION;
}

static void note_traits(struct function *function, void *traits)
{
	*(uint32_t *)traits |= function_traits(function);
}

uint32_t traits_of_callees(struct routine *routine)
{
	uint32_t traits = 0;

	for_each_callee(routine, note_traits, &traits);
	return traits;
}

/* Beside its own errors, a call can raise those for too much nesting, work or actions. One that
 * needs locks can also fail to get a stripe, or unwind the hit for a restart. */
static bool can_fail(const struct emitter *emitter, const struct function *function)
{
	return function->routine.effects.can_fail || function->routine.uses_locks ||
	       function->routine.effects.call_depth > DEEPEST_UNGUARDED_CHAIN ||
	       function_checks_work(emitter->module, function) ||
	       g_hash_table_contains(emitter->module->counted, &function->routine);
}

const char *emit_call(struct emitter *emitter, const struct function *function,
		      const char *const *arguments, const char *target, struct location at)
{
	g_autoptr(GString) call = g_string_new(NULL);
	const char *result = NULL;

	if (function->intrinsic) {
		g_string_printf(call, "%s(c", function->intrinsic->signature->symbol);
	} else {
		const uint32_t frame_top = emitter->frame_top;

		cost_add_call(emitter->module);
		g_string_printf(call, "%s(c, frame + %u",
				c_name(emitter->module, function, "f", function->name), frame_top);
		/* Room for guarded functions is set aside once, by size_of_frames(). */
		if (!function_is_guarded(function))
			claim_frame(emitter, frame_size_of(emitter->module, &function->routine));
		emitter->frame_top = frame_top;
	}
	if (function->type == TYPE_STRING)
		g_string_append_printf(call, ", %s", target);
	for (uint32_t i = 0; i < function->parameters.count; i++)
		g_string_append_printf(call, ", %s", arguments[i]);
	g_string_append_c(call, ')');

	if (function->type == TYPE_NUMBER)
		result = new_number(emitter, call->str);
	else
		emit_line(emitter, "%s;", call->str);
	if (can_fail(emitter, function))
		emit_failure(emitter, at, "spile_unwinding(c)", NULL);
	return result;
}
