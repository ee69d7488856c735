// SPDX-License-Identifier: GPL-2.0-or-later
/* Describes a file for the kernel's unwinder. */
#include "lib/dwarf/die.h"
#include "lib/elf/functions.h"
#include "lib/python/python.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/common/frame_rules.h"

#include <string.h>

struct description {
	struct binary *binary;
	bool is_kernel;
	uint64_t kernel_text; /* of link time */
	GArray *functions, *symbols, *lines;
	GString *texts;
};

static bool find_offset(const struct description *description, uint64_t address, uint32_t *offset)
{
	uint64_t wide = address - description->kernel_text;
	const bool found =
		description->is_kernel || binary_offset_of(description->binary, address, &wide);

	*offset = (uint32_t)wide;
	return found && wide <= UINT32_MAX;
}

static uint32_t add_text(GString *texts, const char *text)
{
	const uint32_t offset = (uint32_t)texts->len;

	g_string_append_len(texts, text, (gssize)strlen(text) + 1);
	return offset;
}

static int compare_starts(const void *left, const void *right)
{
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static void add_functions(struct description *description, struct section frames)
{
	const struct frame_data data = { .bytes = frames.bytes, .size = (uint32_t)frames.size };
	struct spile_function_entry entry;
	uint64_t address;

	for (uint32_t at = 0;
	     spile_next_function(&data, frames.address, &at, &entry.description, &address);)
		if (find_offset(description, address, &entry.start))
			g_array_append_val(description->functions, entry);
	g_array_sort(description->functions, compare_starts);
}

static void add_symbols(struct description *description)
{
	const symbol_list functions = binary_functions(description->binary);

	LIST_FOR_EACH(function, functions) {
		struct spile_symbol_entry entry = { .size = (uint32_t)function.size };

		if (find_offset(description, function.address, &entry.start)) {
			entry.name =
				add_text(description->texts,
					 readable_name(description->binary->arena, function.name));
			g_array_append_val(description->symbols, entry);
		}
	}
	g_array_sort(description->symbols, compare_starts);
}

static uint32_t file_text(struct description *description, GHashTable *files, const char *file)
{
	uint32_t text = GPOINTER_TO_UINT(g_hash_table_lookup(files, file));

	if (!text) {
		text = add_text(description->texts, file);
		g_hash_table_insert(files, (char *)file, GUINT_TO_POINTER(text));
	}
	return text;
}

static void add_unit_lines(struct description *description, Dwarf_Die *unit, GHashTable *files)
{
	Dwarf_Lines *lines = NULL;
	size_t count = 0;

	dwarf_getsrclines(unit, &lines, &count);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		const char *file = dwarf_linesrc(line, NULL, NULL);
		GArray *all = description->lines;
		struct spile_line_entry entry = { 0 };
		Dwarf_Addr address = 0;
		bool ends = false;
		int number = 0;

		dwarf_lineaddr(line, &address);
		dwarf_lineendsequence(line, &ends);
		dwarf_lineno(line, &number);
		if (!file || !find_offset(description, address + description->binary->dwarf_bias,
					  &entry.start))
			continue;
		entry.file = file_text(description, files, file);
		entry.line = ends ? 0 : (uint32_t)number;
		if (all->len &&
		    g_array_index(all, struct spile_line_entry, all->len - 1).start == entry.start)
			g_array_set_size(all, all->len - 1);
		g_array_append_val(all, entry);
	}
}

/* Where one run of code ends and another starts, the start must come last. */
static int compare_lines(const void *left, const void *right)
{
	const struct spile_line_entry *a = left, *b = right;

	return compare_starts(a, b) ?: !!a->line - !!b->line;
}

static void add_lines(struct description *description)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	Dwarf_Die unit;

	for (Dwarf_CU *at = NULL;
	     !dwarf_get_units(description->binary->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		add_unit_lines(description, &unit, files);
	g_array_sort(description->lines, compare_lines);
}

static void append(GByteArray *bytes, GArray *table)
{
	g_byte_array_append(bytes, (const uint8_t *)table->data,
			    table->len * g_array_get_element_size(table));
}

GBytes *unwind_table_build(struct binary *binary, const char *path, uint32_t needs,
			   uint64_t kernel_start, GError **warning)
{
	g_autoptr(GArray) functions =
		g_array_new(FALSE, FALSE, sizeof(struct spile_function_entry));
	g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(struct spile_symbol_entry));
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct spile_line_entry));
	g_autoptr(GString) texts = g_string_new(NULL);
	struct section text = { 0 }, frames = { 0 };
	uint64_t text_offset = 0;

	if (binary && (!binary_section_named(binary, ".text", &text) ||
		       !binary_offset_of(binary, text.address, &text_offset)))
		text.address = text_offset = 0;
	if (binary && needs & SPILE_NEEDS_FRAME_DATA &&
	    (!binary_section_named(binary, ".eh_frame", &frames) || !frames.bytes ||
	     frames.size > INT32_MAX))
		frames.size = 0;

	struct description description = { binary,  kernel_start, text.address, functions,
					   symbols, lines,	  texts };
	GByteArray *bytes = g_byte_array_new();

	add_text(texts, path);
	add_functions(&description, frames);
	if (binary && needs & SPILE_NEEDS_SYMBOLS)
		add_symbols(&description);
	if (binary && needs & SPILE_NEEDS_LINES && binary_has_dwarf(binary))
		add_lines(&description);

	struct spile_image_header header = {
		.bias = kernel_start ?: text.address - text_offset,
		.function_count = functions->len,
		.symbol_count = symbols->len,
		.line_count = lines->len,
		.frame_size = (uint32_t)frames.size,
		.text_size = (uint32_t)texts->len,
	};

	if (binary && needs & SPILE_NEEDS_PYTHON)
		binary_find_python(binary, functions, &header.python, warning);
	g_byte_array_append(bytes, (const uint8_t *)&header, sizeof(header));
	append(bytes, functions);
	append(bytes, symbols);
	append(bytes, lines);
	g_byte_array_append(bytes, frames.bytes, header.frame_size);
	g_byte_array_append(bytes, (const uint8_t *)texts->str, header.text_size);
	return g_byte_array_free_to_bytes(bytes);
}
