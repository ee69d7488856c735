// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What -t says of each place at which hits can wait. The words go in the metadata, since the module
 * may be run where there is no script. runtime/common/counters.h numbers the places.
 */
#include "runtime/common/counters.h"
#include "translator/analysis/contention.h"
#include "translator/emit/emitter.h"

struct wait_place {
	const char *kind;
	string_list globals; /* their names */
	string_list lines; /* of the causes and their hints */
};

struct wait_places {
	struct arena *arena;
	struct wait_place *by_number;
	GHashTable *stripes; /* the place of each array's stripes, by the array */
};

static void add_cause(struct arena *arena, struct wait_place *place, struct location at,
		      const char *message, const char *hint)
{
	g_autofree char *where = at.source ? location_describe(at) : NULL;

	LIST_APPEND(arena, place->lines,
		    arena_printf(arena, "%s: %s", where ?: "<generated>", message));
	if (hint)
		LIST_APPEND(arena, place->lines, arena_printf(arena, "hint: %s", hint));
}

static struct wait_place *place_of_lock(const struct wait_places *places,
					const struct variable *global)
{
	return &places->by_number[global->sharing.lock_number];
}

static struct wait_place *place_of_stripes(const struct wait_places *places,
					   const struct variable *array)
{
	return g_hash_table_lookup(places->stripes, array->sharing.stripe_owner);
}

/* Arrays are numbered as in the table that globals.c writes. Returns how many places there are. */
static uint32_t place_arrays(const struct wait_places *places, const struct program *program)
{
	uint32_t number = 0;

	LIST_FOR_EACH(global, program->globals) {
		if (!global->key_count || !global_needs_storage(global))
			continue;

		struct wait_place *own =
			&places->by_number[spile_first_wait_place(program->lock_count, number++)];
		struct wait_place *latch = &own[SPILE_WAIT_AT_LATCH];

		g_hash_table_insert(places->stripes, global, &own[SPILE_WAIT_AT_STRIPES]);
		latch->kind = "the memory";
		LIST_APPEND(places->arena, latch->globals, global->name);
		add_cause(places->arena, latch, global->at,
			  "several CPUs added or deleted keys at once, and did so by turns", NULL);
	}
	return spile_first_wait_place(program->lock_count, number);
}

static void name_globals(const struct wait_places *places, const struct program *program)
{
	LIST_FOR_EACH(global, program->globals) {
		if (global->sharing.has_lock) {
			place_of_lock(places, global)->kind = "the lock";
			LIST_APPEND(places->arena, place_of_lock(places, global)->globals,
				    global->name);
		}
		if (global->sharing.stripe_owner) {
			place_of_stripes(places, global)->kind = "a key";
			LIST_APPEND(places->arena, place_of_stripes(places, global)->globals,
				    global->name);
		}
	}
}

static void add_causes(const struct wait_places *places, const struct program *program)
{
	const wait_cause_list causes = find_wait_causes(places->arena, program);

	LIST_FOR_EACH(cause, causes)
		add_cause(places->arena,
			  cause.is_at_stripe ? place_of_stripes(places, cause.global) :
					       place_of_lock(places, cause.global),
			  cause.at, cause.message, cause.hint);
	LIST_FOR_EACH(global, program->globals)
		if (global->sharing.stripe_owner == global &&
		    !place_of_stripes(places, global)->lines.count)
			add_cause(
				places->arena, place_of_stripes(places, global), global->at,
				"two keys had one lock by chance, or the key was tid(), which is 0 on every idle CPU",
				NULL);
}

static void describe_place(struct module_writer *module, const struct wait_place *place)
{
	g_autoptr(GString) text = g_string_new(place->kind);

	for (uint32_t i = 0; i < place->globals.count; i++)
		g_string_append_printf(text, "%s '%s'", i ? "," : " of", place->globals.items[i]);
	LIST_FOR_EACH(line, place->lines)
		g_string_append_printf(text, "\n%s", line);
	add_metadata(module, SPILE_KEY_WAIT_PLACE, text->str);
}

void describe_wait_places(struct module_writer *module)
{
	const struct program *program = module->program;
	g_autoptr(GHashTable) stripes = g_hash_table_new(NULL, NULL);
	g_autofree struct wait_place *by_number =
		g_new0(struct wait_place,
		       spile_first_wait_place(program->lock_count, program->globals.count));
	const struct wait_places places = { module->arena, by_number, stripes };
	const uint32_t count = place_arrays(&places, program);

	name_globals(&places, program);
	add_causes(&places, program);
	for (uint32_t number = 0; number < count; number++)
		describe_place(module, &by_number[number]);
}
