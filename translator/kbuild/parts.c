// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/parts.h"

#include "lib/elf/elf_image.h"

#include <string.h>

/* The kernel calls this, so every module needs it. The macro module_init() defines it. */
#define ENTRY_POINT "init_module"

void parts_init(struct parts *parts, const struct runtime_sources *sources)
{
	*parts = (struct parts){ .all = g_new0(struct part, sources->files->len),
				 .definers = g_hash_table_new(g_str_hash, g_str_equal) };
	for (guint i = 0; i < sources->files->len; i++) {
		const struct runtime_source *source = sources->files->pdata[i];

		if (source->role == SOURCE_PART)
			parts->all[parts->count++].source = source;
	}
}

void parts_deinit(struct parts *parts)
{
	for (struct part *part = parts->all; part < parts->all + parts->count; part++) {
		g_clear_pointer(&part->object, g_bytes_unref);
		g_clear_pointer(&part->imports, g_ptr_array_unref);
		g_clear_pointer(&part->seems_to_define, g_hash_table_unref);
		g_free(part->reason);
	}
	g_hash_table_unref(parts->definers);
	g_free(parts->all);
}

void parts_set_compiled(struct parts *parts, struct part *part, GBytes *object)
{
	g_autoptr(GPtrArray) definitions = elf_image_definitions(object);

	part->state = PART_COMPILED;
	part->object = g_bytes_ref(object);
	for (guint i = 0; i < definitions->len; i++)
		g_hash_table_insert(parts->definers, definitions->pdata[i], part);
}

void part_set_broken(struct part *part, const char *reason)
{
	part->state = PART_BROKEN;
	part->reason = g_strdup(reason);
}

static void follow(struct parts *parts, struct import import, GHashTable *seen, GArray *remaining)
{
	if (!g_hash_table_add(seen, (char *)import.symbol))
		return;

	struct part *definer = g_hash_table_lookup(parts->definers, import.symbol);

	if (!definer) {
		g_array_append_val(remaining, import);
	} else if (!definer->is_selected) {
		definer->is_selected = true;
		definer->imports = definer->imports ?: elf_image_imports(definer->object);
		for (guint i = 0; i < definer->imports->len; i++)
			follow(parts, (struct import){ definer->imports->pdata[i], definer }, seen,
			       remaining);
	}
}

GArray *parts_select(struct parts *parts, GBytes *script)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) definitions = elf_image_definitions(script);
	g_autoptr(GPtrArray) imports = elf_image_imports(script);
	GArray *remaining = g_array_new(FALSE, FALSE, sizeof(struct import));

	for (size_t i = 0; i < parts->count; i++)
		parts->all[i].is_selected = false;
	/* The C that modpost writes defines this one. */
	g_hash_table_add(seen, "__this_module");
	for (guint i = 0; i < definitions->len; i++)
		g_hash_table_add(seen, definitions->pdata[i]);
	follow(parts, (struct import){ ENTRY_POINT, NULL }, seen, remaining);
	for (guint i = 0; i < imports->len; i++)
		follow(parts, (struct import){ imports->pdata[i], NULL }, seen, remaining);
	return remaining;
}

/* Adds the line's names that stand before any '=', other than those of structs and enums. */
static void add_defined_names(const char *line, GHashTable *names)
{
	static const char name_characters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
	const char *end = line + strcspn(line, "=\n");
	bool is_tag = false;

	for (const char *at = line; at < end; at++) {
		const size_t length = strspn(at, name_characters);

		if (length && !is_tag)
			g_hash_table_add(names, g_strndup(at, length));
		is_tag = g_str_has_prefix(at, "struct ") || g_str_has_prefix(at, "enum ");
		at += length;
	}
}

static bool seems_to_define(struct part *part, const struct import *import)
{
	if (!part->seems_to_define) {
		g_auto(GStrv) lines = g_strsplit(part->source->text, "\n", -1);

		part->seems_to_define =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for (char **line = lines; *line; line++)
			if ((g_ascii_isalpha(**line) || **line == '_') &&
			    !g_str_has_prefix(*line, "static ") &&
			    !g_str_has_prefix(*line, "extern "))
				add_defined_names(*line, part->seems_to_define);
	}
	return g_hash_table_contains(part->seems_to_define, strcmp(import->symbol, ENTRY_POINT) ?
								    import->symbol :
								    "module_init");
}

static bool is_beside_importer(struct part *part, const struct import *import)
{
	g_autofree char *folder = g_path_get_dirname(part->source->name);
	g_autofree char *importer_folder =
		import->importer ? g_path_get_dirname(import->importer->source->name) : NULL;

	return !g_strcmp0(folder, importer_folder);
}

static bool is_any(struct part *part G_GNUC_UNUSED, const struct import *import G_GNUC_UNUSED)
{
	return true;
}

typedef bool guess(struct part *part, const struct import *import);

static guess *const guesses[] = { seems_to_define, is_beside_importer, is_any };

static struct part *find(struct parts *parts, enum part_state state, guess *fits,
			 const struct import *import)
{
	for (struct part *part = parts->all; part < parts->all + parts->count; part++)
		if (part->state == state && fits(part, import))
			return part;
	return NULL;
}

struct part *parts_guess_definer(struct parts *parts, const struct import *import)
{
	for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
		struct part *untried = find(parts, PART_UNTRIED, guesses[i], import);

		if (untried || find(parts, PART_COMPILING, guesses[i], import) ||
		    find(parts, PART_BROKEN, seems_to_define, import))
			return untried;
	}
	return NULL;
}

const struct part *parts_blame(struct parts *parts, const struct import *import)
{
	/* A name that no source shows is the kernel's, unless it has the runtime's prefix. */
	const size_t count = g_str_has_prefix(import->symbol, "spile_") ? G_N_ELEMENTS(guesses) : 1;
	const struct part *broken = NULL;

	for (size_t i = 0; !broken && i < count; i++)
		broken = find(parts, PART_BROKEN, guesses[i], import);
	return broken;
}
