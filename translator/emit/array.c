// SPDX-License-Identifier: GPL-2.0-or-later
/* Arrays: their definitions, and what is done with one element. */
#include "translator/emit/emitter.h"

#include <inttypes.h>

/* In a striped array, a call would cost as much as the lookup. But each copy takes the compiler
 * time. */
enum {
	MOST_INLINED_WRITES = 3
};

static enum value_type field_type(const struct variable *array, uint32_t field)
{
	return field < array->key_count ? array->key_types[field] : array->type;
}

static bool is_string_key(const struct variable *array, uint32_t field)
{
	return field < array->key_count && array->key_types[field] == TYPE_STRING;
}

/*
 * Returns where a field is in an entry. The numbers come before the strings, so that they share the
 * entry's first cache line. A `wanted` one past the value gives the size of all the fields.
 */
static uint32_t field_offset(const struct module_writer *module, const struct variable *array,
			     uint32_t wanted)
{
	const bool wants_string =
		wanted > array->key_count || field_type(array, wanted) == TYPE_STRING;
	uint32_t offset = 0;

	for (uint32_t field = 0; field <= array->key_count; field++) {
		if (is_string_key(array, field))
			offset += wants_string && field < wanted ? SPILE_STRING_KEY_SIZE : 0;
		else if (field_type(array, field) == TYPE_STRING)
			offset += wants_string && field < wanted ? string_size(module) : 0;
		else
			offset += wants_string || field < wanted ? sizeof(int64_t) : 0;
	}
	return offset;
}

const char *c_field_shape(struct module_writer *module, const struct variable *array,
			  uint32_t field)
{
	return arena_printf(module->arena, "{ .offset = %u%s%s }",
			    field_offset(module, array, field),
			    field_type(array, field) == TYPE_STRING ? ", .is_string = 1" : "",
			    field < array->key_count ? ", .is_key = 1" : "");
}

const char *c_field(struct module_writer *module, const struct variable *array, const char *entry,
		    uint32_t field)
{
	if (is_string_key(array, field))
		return arena_printf(module->arena, "spile_key_string(%s, %u)", entry,
				    field_offset(module, array, field));
	return arena_printf(module->arena, "(%sspile_field_at(%s, %u))",
			    field_type(array, field) == TYPE_STRING ? "(struct spile_string *)" :
								      "*(int64_t *)",
			    entry, field_offset(module, array, field));
}

const char *c_keys(struct arena *arena, const struct variable *array, const char *const *values)
{
	GString *keys = g_string_new("(const union spile_key[]){");

	for (uint32_t i = 0; i < array->key_count; i++)
		g_string_append_printf(keys, " { .%s = %s },",
				       array->key_types[i] == TYPE_STRING ? "string" : "number",
				       values[i] ?: "0");
	return arena_take_string(arena, g_string_append(keys, " }"));
}

const char *c_key_parameters(struct arena *arena, const struct variable *array,
			     const char *string_type, const char **names)
{
	GString *parameters = g_string_new(NULL);

	for (uint32_t i = 0; i < array->key_count; i++) {
		names[i] = arena_printf(arena, "key%u", i);
		g_string_append_printf(
			parameters, ", %s%s",
			array->key_types[i] == TYPE_STRING ? string_type : "int64_t ", names[i]);
	}
	return arena_take_string(arena, parameters);
}

static void emit_sharing(struct module_writer *module, const struct variable *array, GString *out)
{
	static const char *const walks[] = { NAMED(SPILE_NEVER_WALKED),
					     NAMED(SPILE_WALKED_IN_ANY_ORDER),
					     NAMED(SPILE_WALKED_IN_ORDER) };
	const struct sharing *sharing = &array->sharing;

	if (sharing->is_summed)
		g_string_append(out, ", .is_summed = 1");
	if (sharing->stripe_columns)
		g_string_append_printf(
			out,
			",\n\t.stripe_columns = %#x, .stripe_owner = &%s, .lock = %s, .walk = %s",
			sharing->stripe_columns, c_global(module, sharing->stripe_owner),
			c_global_lock(module, array), walks[sharing->walk]);
}

static void emit_shape(struct module_writer *module, const struct variable *array, GString *out)
{
	const struct limits *limits = &module->compilation->options->limits;
	const char *name = c_global(module, array);

	g_string_append_printf(out,
			       "static const struct spile_array_shape %s_shape = {\n"
			       "\t.name = \"%s\", .key_count = %u, .keys = {",
			       name, array->name, array->key_count);
	for (uint32_t i = 0; i < array->key_count; i++)
		g_string_append_printf(out, " %s,", c_field_shape(module, array, i));
	g_string_append_printf(out, " }, .value = %s, .size = %u",
			       c_field_shape(module, array, array->key_count),
			       field_offset(module, array, array->key_count + 1));
	if (array->type == TYPE_AGGREGATE)
		g_string_append_printf(out, ", .aggregate = &%s_aggregate", name);
	/* Any other array has no capacity, and grows. */
	if (array->size || array->wraps || limits->given[LIMIT_ENTRIES])
		g_string_append_printf(out,
				       ",\n\t.capacity = %" PRId64
				       ", .capacity_is_declared = %d, .wraps = %d",
				       array->size ?: limits->values[LIMIT_ENTRIES],
				       array->size > 0, array->wraps);
	emit_sharing(module, array, out);
	g_string_append(out, "\n};\n");
}

/* The tag of the struct that the array's "add" function returns a pointer to. */
static const char *added_type(const struct variable *array)
{
	return array->type == TYPE_AGGREGATE ? "spile_tally" : "spile_entry";
}

void emit_array(struct module_writer *module, const struct variable *array, GString *out)
{
	const char *name = c_global(module, array), *names[SPILE_MOST_KEYS];
	const char *parameters =
		c_key_parameters(module->arena, array, "const struct spile_string *", names);
	const bool is_striped = array->sharing.stripe_columns;
	const char *adder = is_striped ? "spile_find_or_add_striped" : "spile_find_or_add";

	emit_shape(module, array, out);
	g_string_append_printf(
		out,
		"static struct spile_array %1$s = { .shape = &%1$s_shape };\n"
		"static inline struct spile_entry *%1$s_find(struct spile_context *c%2$s)\n"
		"{\n\treturn spile_find%6$s&%1$s_shape, &%1$s, %3$s);\n}\n"
		"%7$s struct %4$s *%1$s_add(struct spile_context *c%2$s)\n"
		"{\n\treturn %5$s(c, &%1$s_shape, &%1$s, %3$s);\n}\n"
		"static inline void %1$s_remove(struct spile_context *c%2$s)\n"
		"{\n\tspile_remove%6$s&%1$s_shape, &%1$s, %3$s);\n}\n",
		name, parameters, c_keys(module->arena, array, names), added_type(array),
		array->type == TYPE_AGGREGATE ? "spile_tally_for" : adder,
		is_striped ? "_striped(c, " : "(",
		is_striped && array->writes <= MOST_INLINED_WRITES ? "SPILE_INLINE" :
								     "static inline");
}

const char *c_lookup(struct module_writer *module, const struct variable *array, const char *action,
		     const char *const *keys)
{
	GString *call = g_string_new(NULL);

	g_string_printf(call, "%s_%s(c", c_global(module, array), action);
	for (uint32_t i = 0; i < array->key_count; i++)
		g_string_append_printf(call, ", %s", keys[i]);
	return arena_take_string(module->arena, g_string_append_c(call, ')'));
}

const char *new_entry(struct emitter *emitter, const char *initial)
{
	const char *name = c_text(emitter, "entry%u", emitter->next_id++);

	emit_line(emitter, "struct spile_entry *%s = %s;", name, initial);
	return name;
}

const char *emit_find(struct emitter *emitter, const struct expr *element, const char *const *keys)
{
	const struct variable *array = element->element.base->reference.variable;
	const char *entry = new_entry(emitter, c_lookup(emitter->module, array, "find", keys));

	if (array->sharing.stripe_columns)
		emit_failure(emitter, element->at,
			     c_text(emitter, "!%s && spile_unwinding(c)", entry), NULL);
	return entry;
}

const char *emit_find_or_add(struct emitter *emitter, const struct expr *element,
			     const char *const *keys)
{
	const struct variable *array = element->element.base->reference.variable;
	const char *added = c_text(emitter, "added%u", emitter->next_id++);

	emit_line(emitter, "struct %s *%s = %s;", added_type(array), added,
		  c_lookup(emitter->module, array, "add", keys));
	emit_failure(emitter, element->at, c_text(emitter, "!%s", added), NULL);
	return added;
}

const char *c_value_or_default(struct module_writer *module, const struct variable *array,
			       const char *entry)
{
	return arena_printf(module->arena, "(%s ? %s : %s)", entry,
			    c_field(module, array, entry, array->key_count),
			    array->type == TYPE_STRING ? c_literal(module, "") : "0");
}

const char *emit_element(struct emitter *emitter, struct expr *element)
{
	const uint32_t frame_top = emitter->frame_top;
	const char *entry =
		emit_find(emitter, element, emit_operands(emitter, element->element.keys, false));
	const char *value = c_value_or_default(emitter->module,
					       element->element.base->reference.variable, entry);

	emitter->frame_top = frame_top;
	return element->type == TYPE_NUMBER ? new_number(emitter, value) : value;
}

uint32_t slice_key_mask(expr_list keys)
{
	uint32_t mask = 0;

	for (uint32_t i = 0; i < keys.count; i++)
		mask |= (uint32_t)(keys.items[i]->kind != EXPR_WILDCARD) << i;
	return mask;
}

/* Returns the call that does `action`, "has" or "remove", for the entries in a slice. */
static const char *c_slice_call(struct emitter *emitter, const char *action,
				const struct expr *element, const char *const *keys)
{
	const struct variable *array = element->element.base->reference.variable;

	return c_text(emitter, "spile_array_%s_slice(c, &%s, %s, %#x)", action,
		      c_global(emitter->module, array), c_keys(emitter->arena, array, keys),
		      slice_key_mask(element->element.keys));
}

const char *emit_membership(struct emitter *emitter, struct expr *membership)
{
	const char **keys = emit_operands(emitter, membership->element.keys, false);

	if (!expr_is_slice(membership))
		return new_number(emitter, c_text(emitter, "%s != NULL",
						  emit_find(emitter, membership, keys)));
	return new_number(emitter, c_text(emitter, "({ %s; })",
					  c_slice_call(emitter, "has", membership, keys)));
}

void emit_element_delete(struct emitter *emitter, struct expr *element)
{
	const struct variable *array = element->element.base->reference.variable;
	const char **keys = emit_operands(emitter, element->element.keys, false);

	if (expr_is_slice(element)) {
		emit_line(emitter, "{ %s; }", c_slice_call(emitter, "remove", element, keys));
		return;
	}
	emit_line(emitter, "%s;", c_lookup(emitter->module, array, "remove", keys));
	if (array->sharing.stripe_columns)
		emit_failure(emitter, element->at, "spile_unwinding(c)", NULL);
}
