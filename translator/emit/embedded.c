// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Embedded C. Each fragment becomes a function at the end of the file, after the kernel's headers
 * and the script's top-level C, so that neither can change what the generated code means. The
 * fragment gets its arguments and its result in a struct, which macros such as STAP_ARG_name and
 * STAP_RETVALUE reach through THIS.
 */
#include "translator/elab/embedded.h"
#include "translator/emit/emitter.h"

#include <string.h>

/* One %{ ... %} in a function or an expression. */
struct fragment {
	struct module_writer *module;
	const struct expr *code;
	uint32_t number;
	GString *definitions, *undefinitions; /* #define and #undef lines for its macros */
};

static void define(struct fragment *fragment, const char *name, const char *parameters,
		   const char *text)
{
	g_string_append_printf(fragment->definitions, "#define %s%s %s\n", name, parameters, text);
	g_string_append_printf(fragment->undefinitions, "#undef %s\n", name);
}

/*
 * Older scripts write THIS->name where newer ones write THIS->l_name. The bare name is declared
 * only if the fragment seems to use it, since it could be a C keyword or a kernel macro.
 */
static void append_member(struct fragment *fragment, enum value_type type, const char *name,
			  const char *macro)
{
	struct arena *arena = fragment->module->arena;
	const char *declarator = type == TYPE_STRING ? "char *" : "int64_t ";

	g_string_append_printf(fragment->module->constants, "\tunion { %sl_%s;", declarator, name);
	if (embedded_mentions(fragment->code, "THIS->") && embedded_mentions(fragment->code, name))
		g_string_append_printf(fragment->module->constants, " %s%s;", declarator, name);
	g_string_append(fragment->module->constants, " };\n");
	define(fragment, macro, "",
	       arena_printf(arena,
			    type == TYPE_STRING ? "(*(char (*)[MAXSTRINGLEN])THIS->l_%s)" :
						  "THIS->l_%s",
			    name));
}

static void declare_locals(struct fragment *fragment)
{
	static const char *const returns[] = {
		[TYPE_UNKNOWN] = "goto out",
		[TYPE_NUMBER] =
			"do { STAP_RETVALUE = (int64_t)(__VA_ARGS__ + 0); goto out; } while (0)",
		[TYPE_STRING] =
			"do { strlcpy(STAP_RETVALUE, __VA_ARGS__, MAXSTRINGLEN); goto out; } while (0)",
	};
	GString *out = fragment->module->constants;

	g_string_append_printf(out, "struct spile_locals%u {\n", fragment->number);
	append_member(fragment, fragment->code->type, "__retvalue", "STAP_RETVALUE");
	define(fragment, "STAP_RETURN", "(...)", returns[fragment->code->type]);
	LIST_FOR_EACH(read, fragment->code->embedded.reads)
		if (read->reference.variable->scope == SCOPE_PARAMETER)
			append_member(fragment, read->type, read->reference.name,
				      arena_printf(fragment->module->arena, "STAP_ARG_%s",
						   read->reference.name));
	g_string_append_printf(
		out,
		"};\nstatic void spile_embedded%1$u(struct spile_guru *c, struct spile_locals%1$u *THIS);\n",
		fragment->number);
}

/*
 * Copies the C strings among `names`, which are the keys and then the value, into the frame as the
 * runtime's strings.
 */
static void emit_conversions(struct emitter *emitter, const struct variable *global,
			     const char **names, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if ((i < global->key_count ? global->key_types[i] : global->type) == TYPE_STRING)
			names[i] = c_text(emitter, "spile_guru_string(c, %s, %s)",
					  new_string(emitter), names[i]);
}

static void emit_getter_body(struct emitter *emitter, const struct variable *global,
			     const char *const *keys)
{
	const char *value =
		global->key_count ?
			c_value_or_default(emitter->module, global,
					   new_entry(emitter, c_lookup(emitter->module, global,
								       "find", keys))) :
			c_variable(emitter, global);

	emit_line(emitter, global->type == TYPE_STRING ? "return (%s)->text;" : "return %s;",
		  value);
}

static void emit_setter_body(struct emitter *emitter, const struct variable *global,
			     const char *const *inputs)
{
	const char *value = inputs[global->key_count];

	if (!global->key_count) {
		emit_store(emitter, global, value);
		return;
	}
	if (global->type == TYPE_STRING)
		emit_line(emitter, "const struct spile_string *text = %s;", value);

	const char *entry = new_entry(emitter, c_lookup(emitter->module, global, "add", inputs));

	emit_line(emitter, "if (%s)", entry);
	emit_line(emitter,
		  global->type == TYPE_STRING ? "\tspile_string_copy(%s, text);" : "\t%s = value;",
		  c_field(emitter->module, global, entry, global->key_count));
}

/* Defines STAP_GLOBAL_GET_name or STAP_GLOBAL_SET_name, which borrows space in `caller`'s frame. */
static void emit_accessor(struct fragment *fragment, struct emitter *caller,
			  const struct variable *global, bool sets)
{
	struct emitter emitter = *caller;
	const char *macro = c_text(caller, "STAP_GLOBAL_%s_%s", sets ? "SET" : "GET", global->name);
	const char *name = c_text(caller, "spile_%u_%s", fragment->number, macro),
		   *inputs[SPILE_MOST_KEYS + 1];
	const char *keys = c_key_parameters(caller->arena, global, "const char *", inputs);
	const char *type = global->type == TYPE_STRING ? "const char *" : "int64_t ";

	emitter.code = fragment->module->accessors;
	emitter.depth = 0;
	inputs[global->key_count] = "value";
	emit_line(&emitter, "\nstatic inline %s%s(struct spile_context *c, char *frame%s%s)\n{",
		  sets ? "void " : type, name, keys, sets ? c_text(caller, ", %svalue", type) : "");
	emit_conversions(&emitter, global, inputs, global->key_count + sets);
	(sets ? emit_setter_body : emit_getter_body)(&emitter, global, inputs);
	emit_line(&emitter, "}");
	define(fragment, macro, "(...)",
	       c_text(caller, "%s(CONTEXT->context, CONTEXT->frame, ##__VA_ARGS__)", name));
	caller->frame_peak = emitter.frame_peak;
}

static void define_fragment(const struct fragment *fragment)
{
	const struct expr *code = fragment->code;
	const bool is_body = code->embedded.is_body;
	GString *out = fragment->module->embedded;

	g_string_append_printf(
		out,
		"\n%1$sstatic void spile_embedded%2$u(struct spile_guru *c, struct spile_locals%2$u *THIS)\n{\n%3$s",
		fragment->definitions->str, fragment->number,
		is_body			  ? "{" :
		code->type == TYPE_STRING ? "strlcpy(STAP_RETVALUE, (" :
					    "STAP_RETVALUE = (int64_t)((");
	append_embedded_code(out, code);
	g_string_append_printf(out, "#line %u\n%s%s out: __attribute__((unused)); }\n%s",
			       code->at.line,
			       is_body			 ? "}" :
			       code->type == TYPE_STRING ? "), MAXSTRINGLEN);" :
							   "));",
			       embedded_mentions(code, "CATCH_DEREF_FAULT") ||
					       embedded_mentions(code, "deref_fault:") ?
				       "" :
				       " CATCH_DEREF_FAULT();",
			       fragment->undefinitions->str);
}

/*
 * Returns the initializers of the fragment's arguments. The C may write to a string, so it gets a
 * copy.
 */
static const char *emit_arguments(struct emitter *emitter, const struct expr *code)
{
	GString *initializers = g_string_new(NULL);

	LIST_FOR_EACH(read, code->embedded.reads) {
		if (read->reference.variable->scope != SCOPE_PARAMETER)
			continue;

		const char *value = c_variable(emitter, read->reference.variable);
		const char *copy = read->type == TYPE_STRING ? new_string(emitter) : NULL;

		if (copy)
			emit_line(emitter, "spile_string_copy(%s, %s);", copy, value);
		g_string_append_printf(initializers, ", .l_%s = %s%s", read->reference.name,
				       copy ?: value, copy ? "->text" : "");
	}
	return arena_take_string(emitter->arena, initializers);
}

static uint32_t emit_fragment(struct emitter *emitter, const struct expr *code)
{
	g_autoptr(GString) definitions = g_string_new(NULL);
	g_autoptr(GString) undefinitions = g_string_new(NULL);
	struct fragment fragment = { emitter->module, code, emitter->module->embedded_count++,
				     definitions, undefinitions };

	declare_locals(&fragment);
	LIST_FOR_EACH(read, code->embedded.reads)
		if (read->reference.variable->scope == SCOPE_GLOBAL)
			emit_accessor(&fragment, emitter, read->reference.variable, false);
	LIST_FOR_EACH(written, code->embedded.writes)
		emit_accessor(&fragment, emitter, written->reference.variable, true);
	define_fragment(&fragment);
	return fragment.number;
}

const char *emit_embedded(struct emitter *emitter, struct expr *code, const char *target)
{
	const uint32_t frame_top = emitter->frame_top;
	const char *result = target ? NULL : new_number(emitter, "0");

	emit_line(emitter, "{");
	emit_line(
		emitter,
		"struct spile_guru guru = { .context = c, .frame = frame, .error_buffer = %s->text };",
		new_string(emitter));

	const char *arguments = emit_arguments(emitter, code);
	const uint32_t number = emit_fragment(emitter, code);

	emit_line(emitter, "struct spile_locals%u locals = { .l___retvalue = %s%s };", number,
		  target ? c_text(emitter, "(%s)->text", target) : "0", arguments);
	if (target)
		emit_line(emitter, "spile_string_end_at(%s, 0);", target);
	emitter->module->keeps_names = true;
	emit_line(emitter, "spile_guru_start(&guru);");
	emit_line(emitter, "spile_embedded%u(&guru, &locals);", number);
	emit_line(emitter, "spile_guru_finish(&guru, %s);", target ?: "NULL");
	emit_failure(emitter, code->at, "spile_unwinding(c)", NULL);
	emitter->frame_top = frame_top;
	if (code->embedded.is_body && embedded_mentions(code, "STAP_NEXT")) {
		emit_line(emitter, "if (guru.next) {");
		emit_next(emitter, code->at);
		emit_line(emitter, "}");
	}
	if (result)
		emit_line(emitter, "%s = locals.l___retvalue;", result);
	emit_line(emitter, "}");
	return result;
}
