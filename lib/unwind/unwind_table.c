// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Builds a file's unwind table: all that the module needs to unwind, and perhaps to name, the
 * frames in that file's code. The module parses no ELF, and reads none of the file while it
 * unwinds.
 *
 *   header | functions | symbols | lines | .eh_frame | texts
 *
 * - .eh_frame is copied as it is. Its call frame information is far more compact than decoded rows
 *   would be, and the module decodes only the FDEs that stacks pass through.
 * - For a Go program, entries that are made from its own table follow it: see go_cfi.c.
 * - `functions` does the job of .eh_frame_hdr, which a file may lack: it gives the FDE for each
 *   start of a function.
 * - `symbols` and `lines` are there only if the script wants frames as strings inside the kernel.
 *   Otherwise spile-run names the frames afterwards, and they are empty.
 * - `texts` holds the NUL-terminated names. The first is the file's path.
 * - If the file holds a Python interpreter, the header has its layout.
 *
 * The three tables are sorted by `start`, for a binary search. That is an offset in the file and
 * not an address, so one table serves every process that maps the file, wherever it does. For the
 * kernel it is an offset from .text. Code whose offset does not fit 32 bits is left out.
 *
 * The file may be hostile. This code runs in a confined helper, and the module does not trust the
 * table either.
 */
#include "lib/dwarf/die.h"
#include "lib/dwarf/split_dwarf.h"
#include "lib/elf/functions.h"
#include "lib/python/python.h"
#include "lib/unwind/go_cfi.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/common/eh_frame.h"

#include <string.h>

struct builder {
	struct binary *binary;
	bool is_kernel;
	uint64_t kernel_text; /* the link-time address of the kernel's .text */
	GArray *functions, *symbols, *lines;
	GString *texts;
};

static bool find_offset(const struct builder *builder, uint64_t address, uint32_t *offset)
{
	uint64_t wide = address - builder->kernel_text;
	const bool found = builder->is_kernel || binary_offset_of(builder->binary, address, &wide);

	*offset = (uint32_t)wide;
	return found && wide <= UINT32_MAX;
}

static uint32_t add_text(GString *texts, const char *text)
{
	const uint32_t offset = (uint32_t)texts->len;

	g_string_append_len(texts, text, (gssize)strlen(text) + 1);
	return offset;
}

/* Each kind of entry begins with its `start`. */
static int compare_starts(const void *left, const void *right)
{
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

/* `place` is where these entries will be among all of the table's. */
static void add_functions(struct builder *builder, struct section eh_frame, uint32_t place)
{
	/* A file that could not be read has no section, and no binary either. */
	if (!eh_frame.size)
		return;

	const uint32_t column = builder->binary->arch->registers.return_column;
	const struct eh_frame data = { .bytes = eh_frame.bytes, .size = (uint32_t)eh_frame.size };
	struct spile_function_entry entry;
	uint64_t address;

	for (uint32_t at = 0;
	     spile_next_fde(&data, eh_frame.address, column, &at, &entry.fde, &address);) {
		entry.fde += place;
		if (find_offset(builder, address, &entry.start))
			g_array_append_val(builder->functions, entry);
	}
	g_array_sort(builder->functions, compare_starts);
}

static void add_symbols(struct builder *builder)
{
	const symbol_list functions = binary_functions(builder->binary);

	LIST_FOR_EACH(function, functions) {
		struct spile_symbol_entry entry = { .size = (uint32_t)function.size };

		if (find_offset(builder, function.address, &entry.start)) {
			entry.name = add_text(builder->texts,
					      readable_name(builder->binary->arena, function.name));
			g_array_append_val(builder->symbols, entry);
		}
	}
}

/*
 * A variable may lie in no part of the file. So its `start` is the offset that it would have if the
 * whole file were laid out as its code is, which the module finds from a mapping of that code.
 */
static void add_variables(struct builder *builder, uint64_t bias)
{
	const symbol_list symbols = binary_symbols(builder->binary);

	LIST_FOR_EACH(symbol, symbols) {
		if (symbol.is_code || !symbol.size || symbol.address - bias > UINT32_MAX ||
		    binary_function_at(builder->binary, symbol.address))
			continue;

		const struct spile_symbol_entry entry = {
			(uint32_t)(symbol.address - bias), (uint32_t)symbol.size,
			add_text(builder->texts, readable_name(builder->binary->arena, symbol.name))
		};

		g_array_append_val(builder->symbols, entry);
	}
}

static uint32_t file_text(struct builder *builder, GHashTable *files, const char *file)
{
	uint32_t text = GPOINTER_TO_UINT(g_hash_table_lookup(files, file));

	if (!text) {
		text = add_text(builder->texts, file);
		g_hash_table_insert(files, (char *)file, GUINT_TO_POINTER(text));
	}
	return text;
}

static void add_unit_lines(struct builder *builder, Dwarf_Die *unit, GHashTable *files)
{
	Dwarf_Lines *lines = NULL;
	size_t count = 0;

	dwarf_getsrclines(unit, &lines, &count);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		const char *file = dwarf_linesrc(line, NULL, NULL);
		GArray *all = builder->lines;
		struct spile_line_entry entry = { 0 };
		Dwarf_Addr address = 0;
		bool ends = false;
		int number = 0;

		dwarf_lineaddr(line, &address);
		dwarf_lineendsequence(line, &ends);
		dwarf_lineno(line, &number);
		if (!file ||
		    !find_offset(builder, address + builder->binary->dwarf_bias, &entry.start))
			continue;
		entry.file = file_text(builder, files, file);
		entry.line = ends ? 0 : (uint32_t)number;
		if (all->len &&
		    g_array_index(all, struct spile_line_entry, all->len - 1).start == entry.start)
			g_array_set_size(all, all->len - 1);
		g_array_append_val(all, entry);
	}
}

/* Where one sequence of the line table ends and another starts, the start must come last. */
static int compare_lines(const void *left, const void *right)
{
	const struct spile_line_entry *a = left, *b = right;

	return compare_starts(a, b) ?: !!a->line - !!b->line;
}

static void add_lines(struct builder *builder)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	Dwarf_Die unit;

	split_find_skeletons(builder->binary);
	for (Dwarf_CU *at = NULL;
	     !dwarf_get_units(builder->binary->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (unit.addr && die_line_unit(&unit, &unit))
			add_unit_lines(builder, &unit, files);
	g_array_sort(builder->lines, compare_lines);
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
	struct section text = { 0 }, eh_frame = { 0 };
	uint64_t text_offset = 0;

	if (binary && (!binary_section_named(binary, ".text", &text) ||
		       !binary_offset_of(binary, text.address, &text_offset)))
		text.address = text_offset = 0;
	if (binary && needs & SPILE_NEEDS_FRAME_DATA &&
	    (!binary_section_named(binary, ".eh_frame", &eh_frame) || !eh_frame.bytes ||
	     eh_frame.size > INT32_MAX))
		eh_frame.size = 0;

	struct builder builder = { binary,  kernel_start, text.address, functions,
				   symbols, lines,	  texts };
	g_autoptr(GByteArray) go_frames = binary && needs & SPILE_NEEDS_FRAME_DATA ?
						  go_cfi_build(binary) :
						  g_byte_array_new();
	GByteArray *bytes = g_byte_array_new();

	add_text(texts, path);
	add_functions(&builder, eh_frame, 0);
	add_functions(&builder,
		      (struct section){ .bytes = go_frames->data, .size = go_frames->len },
		      (uint32_t)eh_frame.size);
	if (binary && needs & SPILE_NEEDS_SYMBOLS) {
		add_symbols(&builder);
		if (!kernel_start)
			add_variables(&builder, text.address - text_offset);
		g_array_sort(symbols, compare_starts);
	}
	if (binary && needs & SPILE_NEEDS_LINES && binary_has_dwarf(binary))
		add_lines(&builder);

	const char *const build_id = binary ? binary_build_id(binary) : NULL;
	const uint32_t build_id_text = build_id ? add_text(texts, build_id) : 0;
	struct spile_image_header header = {
		.bias = kernel_start ?: text.address - text_offset,
		.function_count = functions->len,
		.symbol_count = symbols->len,
		.line_count = lines->len,
		.frame_size = (uint32_t)eh_frame.size + go_frames->len,
		.build_id = build_id_text,
	};

	if (binary && needs & SPILE_NEEDS_PYTHON)
		binary_find_python(binary, functions, &header.python,
				   needs & SPILE_NEEDS_PYTHON_OBJECTS ? texts : NULL, warning);
	header.text_size = (uint32_t)texts->len;
	g_byte_array_append(bytes, (const uint8_t *)&header, sizeof(header));
	append(bytes, functions);
	append(bytes, symbols);
	append(bytes, lines);
	g_byte_array_append(bytes, eh_frame.bytes, (guint)eh_frame.size);
	g_byte_array_append(bytes, go_frames->data, go_frames->len);
	g_byte_array_append(bytes, (const uint8_t *)texts->str, header.text_size);
	return g_byte_array_free_to_bytes(bytes);
}
