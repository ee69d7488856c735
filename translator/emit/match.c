// SPDX-License-Identifier: GPL-2.0-or-later
/* =~ and !~, and the tables of their patterns. */
#include "translator/emit/emitter.h"
#include "translator/regex/regex.h"

#include <inttypes.h>

/* A pattern can have thousands of steps, so each is written without its members' names. */
_Static_assert(offsetof(struct spile_regex_step, operation) <
			       offsetof(struct spile_regex_step, first) &&
		       offsetof(struct spile_regex_step, first) <
			       offsetof(struct spile_regex_step, second),
	       "emit_program() writes a step's members in this order");

static void emit_program(const struct regex *regex, GString *out)
{
	const struct spile_regex *tables = &regex->tables;

	g_string_append(out, "\t.steps = (const struct spile_regex_step[]){");
	for (uint32_t i = 0; i < tables->step_count; i++)
		g_string_append_printf(out, " { %u, %u, %u },", tables->steps[i].operation,
				       tables->steps[i].first, tables->steps[i].second);
	g_string_append(out, " },\n\t.sets = (const struct spile_byte_set[]){");
	for (uint32_t i = 0; i < regex->set_count; i++) {
		const uint64_t *bits = tables->sets[i].bits;

		g_string_append_printf(
			out, " { { %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 " } },",
			bits[0], bits[1], bits[2], bits[3]);
	}
	g_string_append_printf(out, " },\n\t.step_count = %u, .group_count = %u,\n",
			       tables->step_count, tables->group_count);
}

static void emit_bytes(const char *member, const uint8_t *bytes, uint32_t count, GString *out)
{
	g_string_append_printf(out, "\t.%s = (const uint8_t[]){", member);
	for (uint32_t i = 0; i < count; i++)
		g_string_append_printf(out, "%u,", bytes[i]);
	g_string_append(out, "},\n");
}

/* Writes the pattern's DFA. */
static void emit_table(const struct regex *regex, GString *out)
{
	const struct spile_regex *tables = &regex->tables;

	emit_bytes("verdicts", tables->verdicts, regex->state_count, out);
	emit_bytes("classes", tables->classes, UINT8_MAX + 1, out);
	g_string_append(out, "\t.transitions = (const uint16_t[]){");
	for (uint32_t i = 0; i < regex->state_count * tables->class_count; i++)
		g_string_append_printf(out, "%u,", tables->transitions[i]);
	g_string_append_printf(out, "},\n\t.class_count = %u,\n", tables->class_count);
}

/* Returns the name of a pattern's struct spile_regex, and defines it at its first use. */
static const char *c_regex(struct module_writer *module, const struct regex *regex)
{
	const bool is_new = !g_hash_table_contains(module->names, regex);
	const char *name = c_name(module, regex, "spile_regex", "");

	if (!is_new)
		return name;
	g_string_append_printf(module->constants, "static const struct spile_regex %s = {\n", name);
	emit_program(regex, module->constants);
	if (regex->tables.verdicts)
		emit_table(regex, module->constants);
	g_string_append(module->constants, "};\n");
	if (!regex->tables.verdicts || module->keeps_matches)
		need_scratch(module, spile_regex_scratch_size(&regex->tables));
	return name;
}

const char *emit_match(struct emitter *emitter, struct expr *expr)
{
	const uint32_t frame_top = emitter->frame_top;
	const char *text = emit_value(emitter, expr->binary.left);

	emitter->frame_top = frame_top;
	return new_number(emitter, c_text(emitter,
					  emitter->module->keeps_matches ?
						  "%sspile_match_and_keep(c, &%s, %s)" :
					  expr->binary.regex->tables.verdicts ?
						  "%sspile_regex_matches(&%s, (%s)->text, NULL)" :
						  "%sspile_match(c, &%s, %s)",
					  expr->binary.op == OP_MATCH ? "" : "!",
					  c_regex(emitter->module, expr->binary.regex), text));
}
