// SPDX-License-Identifier: GPL-2.0-or-later
/* Handlers and functions: their entry, their locals and their exit. */
#include "translator/analysis/effects.h"
#include "translator/emit/emitter.h"
#include "translator/providers/provider.h"

/*
 * A routine's further numeric locals live in the frame, to keep its use of the kernel's stack
 * small.
 */
enum {
	MOST_NUMBERS_ON_THE_STACK = 16
};

static int64_t action_limit(const struct module_writer *module, const struct handler *handler)
{
	const bool sleepable = handler->provider->context == SPILE_IN_SLEEPABLE;

	return module->compilation->options->limits
		.values[sleepable ? LIMIT_SLEEPABLE_ACTIONS : LIMIT_ACTIONS];
}

/*
 * The statements of Spile's own tapset count only in a function that can repeat. SystemTap's
 * functions are in C and count for nothing, and scripts rely on that.
 */
static void count_callee(struct function *function, void *counted)
{
	const struct effects *effects = &function->routine.effects;

	if (!location_is_from(function->at, SOURCE_SPILE) || effects->loops || effects->recurses)
		g_hash_table_add(counted, &function->routine);
}

/* A handler that cannot reach the limit on actions does not count its statements. */
void choose_counted_routines(struct module_writer *module)
{
	LIST_FOR_EACH(handler, module->program->handlers) {
		const struct effects *effects = &handler->routine.effects;

		if (effects->loops || effects->recurses ||
		    effects->statements > (uint64_t)action_limit(module, handler)) {
			g_hash_table_add(module->counted, &handler->routine);
			for_each_callee(&handler->routine, count_callee, module->counted);
		}
	}
}

uint32_t frame_size_of(const struct module_writer *module, const struct routine *routine)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(module->frame_sizes, routine));
}

static struct emitter emitter_for(struct module_writer *module, const struct routine *routine,
				  GString *out)
{
	const bool is_outlined = routine_is_outlined(routine);

	return (struct emitter){
		.module = module,
		.arena = module->arena,
		.code = g_string_new(NULL),
		.pieces = is_outlined ? out : NULL,
		.on_failure = "out",
		.counts_actions = g_hash_table_contains(module->counted, routine),
		.is_metered = g_hash_table_contains(module->metered, routine),
	};
}

/* Appends the routine to `out`, after its pieces, which it calls. */
static void finish_routine(struct emitter *emitter, GString *out)
{
	emit_line(emitter, "}");
	cost_add_function(emitter->module, emitter->code->len);
	g_string_append_len(out, emitter->code->str, (gssize)emitter->code->len);
	g_string_free(emitter->code, TRUE);
}

static void place_number_in_frame(struct emitter *emitter, struct variable *variable)
{
	g_hash_table_insert(emitter->module->names, variable,
			    c_text(emitter, "(*(int64_t *)(frame + %u))",
				   claim_frame(emitter, sizeof(int64_t))));
}

/*
 * Places an outlined routine's locals of one type in the frame. One loop clears them, since a line
 * for each would make the function large again.
 */
static void emit_outlined_locals(struct emitter *emitter, const struct routine *routine,
				 enum value_type type)
{
	const uint32_t start = emitter->frame_top;
	uint32_t count = 0;

	LIST_FOR_EACH(local, routine->locals) {
		if (local->type == type && type == TYPE_STRING)
			g_hash_table_insert(emitter->module->names, local,
					    (char *)new_string(emitter));
		else if (local->type == type)
			place_number_in_frame(emitter, local);
		count += local->type == type;
	}
	/* A string whose first word is 0 is empty. */
	if (count)
		emit_line(
			emitter,
			"for (uint32_t at = %u; at < %u; at += %u) *(volatile spile_word *)(frame + at) = 0;",
			start, emitter->frame_top, (emitter->frame_top - start) / count);
}

static void emit_locals(struct emitter *emitter, const struct routine *routine)
{
	uint32_t numbers = 0;

	LIST_FOR_EACH(local, routine->locals) {
		if (local->type == TYPE_STRING) {
			g_hash_table_insert(emitter->module->names, local,
					    (char *)new_string(emitter));
			emit_line(emitter, "spile_string_end_at(%s, 0);",
				  c_variable(emitter, local));
		} else if (local->type == TYPE_NUMBER && ++numbers <= MOST_NUMBERS_ON_THE_STACK) {
			emit_line(emitter, "int64_t %s = 0;", c_variable(emitter, local));
		} else if (local->type == TYPE_NUMBER) {
			place_number_in_frame(emitter, local);
			emit_line(emitter, "%s = 0;", c_variable(emitter, local));
		}
	}
}

static void emit_body(struct emitter *emitter, struct routine *routine)
{
	if (emitter->pieces) {
		emit_outlined_locals(emitter, routine, TYPE_NUMBER);
		emit_outlined_locals(emitter, routine, TYPE_STRING);
	} else {
		emit_locals(emitter, routine);
	}
	emit_memos(emitter, routine);
	emit_stmt(emitter, routine->body);
	emit_line(emitter, "out:;");
	g_hash_table_insert(emitter->module->frame_sizes, routine,
			    GUINT_TO_POINTER(emitter->frame_peak));
}

const char *c_parameter_type(const struct variable *parameter)
{
	return parameter->type == TYPE_STRING ? "const struct spile_string *" : "int64_t ";
}

void emit_prototype(struct module_writer *module, const struct function *function, GString *out)
{
	g_string_append_printf(out, "static %s%s %s(struct spile_context *c, char *frame%s",
			       function_is_small(function) ? "inline " : "",
			       function->type == TYPE_NUMBER ? "int64_t" : "void",
			       c_name(module, function, "f", function->name),
			       function->type == TYPE_STRING ? ", struct spile_string *result" :
							       "");
	for (uint32_t i = 0; i < function->parameters.count; i++)
		g_string_append_printf(out, ", %sargument%u",
				       c_parameter_type(function->parameters.items[i]), i);
	g_string_append_c(out, ')');
}

/* A parameter that the function writes to gets a copy, since `next` passes on the original. */
static void emit_parameter(struct emitter *emitter, struct variable *parameter,
			   const char *argument)
{
	if (!parameter->writes) {
		g_hash_table_insert(emitter->module->names, parameter, (char *)argument);
	} else if (parameter->type == TYPE_STRING) {
		g_hash_table_insert(emitter->module->names, parameter, (char *)new_string(emitter));
		emit_line(emitter, "spile_string_copy(%s, %s);", c_variable(emitter, parameter),
			  argument);
	} else if (emitter->pieces) {
		place_number_in_frame(emitter, parameter);
		emit_line(emitter, "%s = %s;", c_variable(emitter, parameter), argument);
	} else {
		emit_line(emitter, "int64_t %s = %s;", c_variable(emitter, parameter), argument);
	}
}

void emit_function(struct module_writer *module, struct function *function, GString *out)
{
	struct emitter emitter = emitter_for(module, &function->routine, out);
	const bool guarded = function_is_guarded(function);

	emitter.function = function;
	emit_prototype(module, function, g_string_append_c(emitter.code, '\n'));
	emit_line(&emitter, "\n{");
	if (function->type == TYPE_NUMBER)
		emit_line(&emitter, "int64_t result = 0;");
	if (function->type == TYPE_STRING)
		emit_line(&emitter, "spile_string_end_at(result, 0);");
	if (guarded)
		emit_failure(&emitter, function->at, "!spile_nest(c)", "spile_fail_for_nesting(c)");
	emit_action_check(&emitter, function->at);
	if (emitter.is_metered && function_checks_work(module, function))
		emit_work_check(&emitter, "0", function->at);
	for (uint32_t i = 0; i < function->parameters.count; i++)
		emit_parameter(&emitter, function->parameters.items[i],
			       c_text(&emitter, "argument%u", i));
	emit_body(&emitter, &function->routine);
	if (guarded)
		emit_line(&emitter, "c->nesting_left++;");
	if (function->type == TYPE_NUMBER)
		emit_line(&emitter, "return result;");
	finish_routine(&emitter, out);
}

/* What a handler must set up in the context, for itself and for all that it can call. */
struct callee_needs {
	const struct module_writer *module;
	bool counts, meters, nests, reads_match;
};

static void note_needs(struct function *function, void *data)
{
	struct callee_needs *needs = data;

	needs->counts |= g_hash_table_contains(needs->module->counted, &function->routine);
	needs->meters |= g_hash_table_contains(needs->module->metered, &function->routine);
	needs->reads_match |= function_traits(function) & TRAIT_READS_MATCH;
	needs->nests |= function_is_guarded(function);
}

void emit_handler(struct module_writer *module, struct handler *handler, GString *out)
{
	struct emitter emitter = emitter_for(module, &handler->routine, out);
	struct callee_needs needs = { module, .counts = emitter.counts_actions,
				      .meters = emitter.is_metered };

	for_each_callee(&handler->routine, note_needs, &needs);
	emit_lock_sets(module, handler, out);
	emit_line(&emitter, "\nstatic void %s(struct spile_context *c)\n{",
		  c_name(module, handler, "h", handler->sites.items[0]->name));
	emit_line(&emitter, "char *const frame = c->frames;");
	if (handler_may_restart(handler))
		emit_line(&emitter, "restart:;");
	/* A sleepable handler gets its actions from the runtime, some at a time. */
	if (needs.counts)
		emit_line(&emitter, "c->actions_left = %s;",
			  c_number(module->arena, handler->provider->context == SPILE_IN_SLEEPABLE ?
							  0 :
							  action_limit(module, handler)));
	if (needs.meters)
		emit_line(&emitter, "c->work_left = SPILE_WORK_SLICE;");
	if (needs.reads_match)
		emit_line(&emitter, "c->matched = NULL;");
	if (needs.nests)
		emit_line(&emitter, "spile_prepare_nesting(c);");
	emit_body(&emitter, &handler->routine);
	emit_unlock(&emitter, handler);
	finish_routine(&emitter, out);
}
