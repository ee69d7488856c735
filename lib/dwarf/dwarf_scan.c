// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads all of a binary's DWARF to build the index that dwarf_index.h describes. */
#include "lib/base/failure.h"
#include "lib/dwarf/die.h"
#include "lib/dwarf/dwarf_index.h"
#include "lib/dwarf/split_dwarf.h"
#include "lib/elf/elf_image.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* libdw keeps every table that it has parsed, so it is started afresh after this much. */
enum {
	BYTES_PER_ROUND = 8 << 20
};

struct scan {
	struct binary *binary;
	Dwarf *dwarf;
	GArray *rows;
	GString *texts;
	GHashTable *offsets; /* the offset of each text in `texts` */
	GHashTable *types; /* the set of tags and names of the types that have a row */
};

static uint32_t add_text(struct scan *scan, const char *text)
{
	uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(scan->offsets, text));

	if (!offset && *text) {
		offset = (uint32_t)scan->texts->len;
		g_string_append_len(scan->texts, text, (gssize)strlen(text) + 1);
		g_hash_table_insert(scan->offsets, g_strdup(text), GUINT_TO_POINTER(offset));
	}
	return offset;
}

static void add_row(struct scan *scan, Dwarf_Die *die, enum index_kind kind, uint64_t address,
		    uint64_t outer, const char *prefix)
{
	const char *name = dwarf_diename(die);
	Dwarf_Attribute linkage;

	if (!name)
		return;

	g_autofree char *demangled = kind == INDEX_TYPE ?
					     NULL :
					     demangle(dwarf_formstring(dwarf_attr_integrate(
						     die, DW_AT_linkage_name, &linkage)));
	g_autofree char *spelt = !demangled && *prefix ? g_strconcat(prefix, name, NULL) : NULL;
	const struct index_row row = {
		.address = address,
		.die = die_id(scan->dwarf, die),
		.outer = outer,
		.name = add_text(scan, name),
		.full_name = add_text(scan, demangled	  ?:
						    spelt ?:
							    ""),
		.file = kind == INDEX_TYPE ? 0 : add_text(scan, die_file(die)),
		.line = die_line(die),
		.kind = kind,
		.is_external = die_flag(die, DW_AT_external),
	};

	if (kind != INDEX_TYPE || !*prefix ||
	    g_hash_table_add(scan->types, g_strdup_printf("%d %s", dwarf_tag(die), spelt)))
		g_array_append_val(scan->rows, row);
}

/* Every unit repeats the types of its headers, and one of each is enough. */
static void add_type(struct scan *scan, Dwarf_Die *die, const char *prefix)
{
	const char *name = dwarf_diename(die);
	char key[256];

	if (!name || dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_signature))
		return;
	key[0] = (char)dwarf_tag(die);
	if (!*prefix && g_strlcpy(key + 1, name, sizeof(key) - 1) < sizeof(key) - 1) {
		if (g_hash_table_contains(scan->types, key))
			return;
		g_hash_table_add(scan->types, g_strdup(key));
	}
	add_row(scan, die, INDEX_TYPE, 0, 0, prefix);
}

/* The linker leaves the code that it discarded at address 0, or at -1. */
static uint64_t start_of_code(const struct scan *scan, Dwarf_Die *die)
{
	const uint64_t start = die_entry_pc(die);

	return start > 1 && start < UINT64_MAX - 1 ? start + scan->binary->dwarf_bias : 0;
}

struct context {
	/* The die_id() of the out-of-line function that is being scanned, or 0. */
	uint64_t function;
	const char *prefix; /* the enclosing namespaces and classes, such as "std::" */
	bool has_classes; /* the unit is not C, so a struct may hold named DIEs */
	uint32_t depth;
};

static void scan_children(struct scan *scan, Dwarf_Die *parent, struct context context);

static void scan_namespace(struct scan *scan, Dwarf_Die *die, struct context context)
{
	const char *name = dwarf_diename(die);
	g_autofree char *prefix = g_strconcat(context.prefix, name, name ? "::" : NULL, NULL);

	context.prefix = prefix;
	scan_children(scan, die, context);
}

static void scan_die(struct scan *scan, Dwarf_Die *die, struct context context)
{
	const int tag = dwarf_tag(die);
	const uint64_t start = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ?
				       start_of_code(scan, die) :
				       0;

	if (start && tag == DW_TAG_subprogram)
		context.function = die_id(scan->dwarf, die);
	if (start && context.function)
		add_row(scan, die, tag == DW_TAG_subprogram ? INDEX_FUNCTION : INDEX_INLINED, start,
			context.function, context.prefix);
	if (!start && tag == DW_TAG_subprogram && !context.has_classes &&
	    !dwarf_hasattr(die, DW_AT_declaration) && !dwarf_hasattr(die, DW_AT_inline))
		add_row(scan, die, INDEX_CODELESS, 0, 0, context.prefix);
	if (start || (context.function && tag == DW_TAG_lexical_block))
		scan_children(scan, die, context);
	if (tag == DW_TAG_variable && !context.function &&
	    (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value)))
		add_row(scan, die, INDEX_VARIABLE, 0, 0, context.prefix);
	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
	    tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef || tag == DW_TAG_base_type)
		add_type(scan, die, context.prefix);
	if (tag == DW_TAG_namespace ||
	    (context.has_classes && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)))
		scan_namespace(scan, die, context);
}

static void scan_children(struct scan *scan, Dwarf_Die *parent, struct context context)
{
	const char *enclosing = context.prefix;

	if (++context.depth >= DEEPEST_DIE)
		return;
	FOR_EACH_CHILD(child, parent) {
		g_autofree char *declared_in = type_unit_scope_of(parent, &child);

		context.prefix = declared_in ?: enclosing;
		scan_die(scan, &child, context);
	}
}

static void scan_unit(Dwarf_Die *unit, void *scan)
{
	const int language = dwarf_srclang(unit);

	scan_children(scan, unit,
		      (struct context){ .prefix = "",
					.has_classes = language != DW_LANG_C89 &&
						       language != DW_LANG_C99 &&
						       language != DW_LANG_C11 });
}

/* Returns the offset at which to go on, or 0 at the end. */
static Dwarf_Off scan_units(struct scan *scan, Dwarf *dwarf, Dwarf_Off offset, Dwarf_Off end)
{
	size_t header_size;
	Dwarf_Die unit;

	for (Dwarf_Off next; offset < end; offset = next) {
		if (dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL))
			return 0;
		/* What a skeleton holds, its split unit holds too. */
		if (dwarf_offdie(dwarf, offset + header_size, &unit) && !unit_is_skeleton(&unit))
			scan_unit(&unit, scan);
	}
	return offset;
}

/* DWARF 4 keeps its type units in a section of their own. */
static void scan_debug_types(struct scan *scan)
{
	size_t header_size;
	uint64_t signature;
	Dwarf_Die unit;

	for (Dwarf_Off offset = 0, next; !dwarf_next_unit(scan->dwarf, offset, &next, &header_size,
							  NULL, NULL, NULL, NULL, &signature, NULL);
	     offset = next)
		if (dwarf_offdie_types(scan->dwarf, offset + header_size, &unit))
			scan_unit(&unit, scan);
}

static void scan_all(struct scan *scan, bool show_progress)
{
	Elf *elf = dwarf_getelf(scan->binary->dwarf);
	Dwarf *alt = dwarf_getalt(scan->binary->dwarf);
	const uint64_t size = elf_section_size(elf, ".debug_info");
	const bool on_terminal = isatty(STDERR_FILENO);
	Dwarf_Off offset = 0;

	if (show_progress)
		notice("indexing the debuginfo of %s, which is done only once", scan->binary->name);
	do {
		scan->dwarf = size > BYTES_PER_ROUND ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) :
						       scan->binary->dwarf;
		if (alt && scan->dwarf && scan->dwarf != scan->binary->dwarf)
			dwarf_setalt(scan->dwarf, alt);
		offset = scan_units(scan, scan->dwarf, offset, offset + BYTES_PER_ROUND);
		if (scan->dwarf != scan->binary->dwarf)
			dwarf_end(scan->dwarf);
		if (show_progress)
			fprintf(stderr, on_terminal ? "\r  %d%%" : ".", (int)(100 * offset / size));
	} while (offset);
	if (show_progress)
		fputs(on_terminal ? "\r\033[K" : "\n", stderr);
	scan->dwarf = scan->binary->dwarf;
	if (alt)
		scan_units(scan, alt, 0, UINT64_MAX);
	scan_debug_types(scan);
	for (uint32_t view = 1; view <= split_survey(scan->binary)->view_count; view++)
		split_view_visit(scan->binary, view, scan_unit, scan);
}

static int compare_rows(const void *left, const void *right, void *texts)
{
	const struct index_row *a = left, *b = right;

	if (a->name != b->name)
		return strcmp((char *)texts + a->name, (char *)texts + b->name);
	return a->kind - b->kind		   ?:
		       (int)a->file - (int)b->file ?:
		       a->line - b->line	   ?:
		       (a->address > b->address) - (a->address < b->address);
}

GBytes *dwarf_index_build(struct binary *binary, bool show_progress)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct index_row));
	g_autoptr(GString) texts = g_string_new_len("", 1);
	g_autoptr(GHashTable) offsets =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GByteArray *file = g_byte_array_new();

	scan_all(&(struct scan){ binary, NULL, rows, texts, offsets, types }, show_progress);
	g_array_sort_with_data(rows, compare_rows, texts->str);
	g_byte_array_append(file, (const uint8_t *)&(struct index_header){ rows->len, texts->len },
			    sizeof(struct index_header));
	g_byte_array_append(file, (const uint8_t *)rows->data,
			    rows->len * (guint)sizeof(struct index_row));
	g_byte_array_append(file, (const uint8_t *)texts->str, (guint)texts->len);
	return g_byte_array_free_to_bytes(file);
}
