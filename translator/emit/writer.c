// SPDX-License-Identifier: GPL-2.0-or-later
/* Names, constants, metadata and lines of code. */
#include "runtime/common/record.h"
#include "translator/emit/emitter.h"
#include "translator/syntax/printer.h"

#include <inttypes.h>
#include <string.h>

enum {
	DEEPEST_INDENT = 16
};

const char *c_name(struct module_writer *module, const void *owner, const char *prefix,
		   const char *name)
{
	char *known = g_hash_table_lookup(module->names, owner);

	if (!known) {
		known = arena_printf(module->arena, "%s%u_%.40s", prefix,
				     g_hash_table_size(module->names), name);
		g_strcanon(known, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
		g_hash_table_insert(module->names, (void *)owner, known);
	}
	return known;
}

const char *c_global(struct module_writer *module, const struct variable *global)
{
	return c_name(module, global, "g", global->name);
}

uint32_t string_size(const struct module_writer *module)
{
	return spile_record_stride((uint32_t)sizeof(struct spile_string) + module->string_room + 1);
}

void need_scratch(struct module_writer *module, uint32_t size)
{
	module->scratch_size = MAX(module->scratch_size, size);
}

const char *c_literal(struct module_writer *module, const char *text)
{
	char *kept = arena_strndup(module->arena, text, MIN(strlen(text), module->string_room));
	char *pointer = g_hash_table_lookup(module->literals, kept);

	if (!pointer) {
		const guint number = g_hash_table_size(module->literals);

		pointer = arena_printf(module->arena, "&literal%u_.string", number);
		g_hash_table_insert(module->literals, kept, pointer);
		g_string_append_printf(
			module->constants,
			"static const SPILE_STRING_STORAGE(%1$zu) literal%2$u_ = { { %1$zu, ",
			strlen(kept), number);
		print_string_literal(module->constants, kept);
		g_string_append(module->constants, " } };\n");
	}
	return pointer;
}

const char *c_number(struct arena *arena, int64_t number)
{
	if (number == INT64_MIN)
		return "(-9223372036854775807LL - 1)";
	return arena_printf(arena, number < 0 ? "(%" PRId64 "LL)" : "%" PRId64 "LL", number);
}

void add_metadata(struct module_writer *module, const char *key, const char *value)
{
	g_autofree char *entry = g_strconcat(key, value, NULL);

	g_string_append(module->metadata, "\n\t");
	print_string_literal(module->metadata, entry);
	g_string_append(module->metadata, " \"\\0\"");
}

/*
 * Adds a metadata entry unless it is there already, and returns its number among those of its key.
 */
static uint32_t add_numbered(struct module_writer *module, const char *key, const char *value,
			     uint32_t *count)
{
	char *entry = arena_printf(module->arena, "%s%s", key, value);
	void *number;

	if (g_hash_table_lookup_extended(module->entries, entry, NULL, &number))
		return GPOINTER_TO_UINT(number);
	add_metadata(module, key, value);
	g_hash_table_insert(module->entries, entry, GUINT_TO_POINTER(*count));
	return (*count)++;
}

uint32_t add_format(struct module_writer *module, enum spile_channel channel, const char *format)
{
	return add_numbered(module, SPILE_KEY_FORMAT,
			    arena_printf(module->arena, "%c%s", channel, format),
			    &module->format_count);
}

void emit_line(struct emitter *emitter, const char *format, ...)
{
	va_list arguments;

	emitter->depth -= format[0] == '}';
	for (uint32_t i = 0; i < MIN(emitter->depth, DEEPEST_INDENT); i++)
		g_string_append_c(emitter->code, '\t');
	va_start(arguments, format);
	g_string_append_vprintf(emitter->code, format, arguments);
	va_end(arguments);
	g_string_append_c(emitter->code, '\n');
	emitter->depth += g_str_has_suffix(format, "{");
}

void emit_failure(struct emitter *emitter, struct location at, const char *condition,
		  const char *raise)
{
	emit_line(emitter, "if (spile_unlikely(%s)) {", condition);
	if (raise)
		emit_line(emitter, "%s;", raise);
	/* An error in Spile's own tapset is reported at the user's call, so it names no site. */
	if (at.source && at.source->origin != SOURCE_SPILE) {
		g_autofree char *place =
			location_describe_next(&emitter->module->last_error_site, at);

		emit_line(emitter, "spile_blame(c, %u);",
			  add_numbered(emitter->module, SPILE_KEY_SITE, place,
				       &emitter->module->error_site_count));
	}
	emit_line(emitter, "goto %s;", emitter->on_failure);
	emit_line(emitter, "}");
}

bool emitted_jump_to(const struct emitter *emitter, size_t start, const char *label)
{
	return strstr(emitter->code->str + start, label);
}

const char *new_number(struct emitter *emitter, const char *initial)
{
	const char *name = c_text(emitter, "t%u", emitter->next_id++);

	emit_line(emitter, "int64_t %s = %s;", name, initial);
	return name;
}

uint32_t claim_frame(struct emitter *emitter, uint32_t size)
{
	const uint32_t offset = emitter->frame_top;

	emitter->frame_top = (uint32_t)MIN((uint64_t)offset + spile_record_stride(size), INT32_MAX);
	emitter->frame_peak = MAX(emitter->frame_peak, emitter->frame_top);
	return offset;
}

const char *new_string(struct emitter *emitter)
{
	return c_text(emitter, "spile_string_at(frame, %u)",
		      claim_frame(emitter, string_size(emitter->module)));
}
