// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The names below are those of Go's runtime, whose symtab.go defines the formats.
 *
 *   pcHeader | funcnametab | cutab | filetab | pctab | functab | _func ...
 *
 * `functab` is sorted by address, and leads to each function's record, a `_func`. That has offsets
 * into `pctab`, where each pc-value table maps the function's instructions to a number, such as a
 * line. It is followed by the offsets of more such tables (pcdata), and by references to data
 * outside the table (funcdata), of which the inline tree is one.
 *
 * | From | What changed |
 * | 1.2  | There are no parts: each offset is from the table's start |
 * | 1.16 | The header gives the parts. A file is numbered within its compilation unit |
 * | 1.18 | Code is an offset from moduledata.text, and funcdata one from moduledata.gofunc |
 * | 1.20 | A _func and an inlined call have their first line |
 *
 * `moduledata` is a variable of the runtime that starts with a pointer to the table.
 */
#include "lib/go/pclntab.h"

#include <string.h>

enum {
	POINTER = 8,
	LONGEST_NAME = 16 << 10,
	DEEPEST_INLINING = 256,
	/* How many inline trees must make sense before their layout is believed. */
	TREES_CHECKED = 16,
	/* New releases add members before moduledata.gofunc, so it is looked for further on too. */
	GOFUNC_SLACK = 8,
	PCDATA_INLINE_INDEX = 2,
};

/* The 32-bit members of a _func, after its entry. */
enum func_member {
	FUNC_NAME,
	FUNC_ARGS,
	FUNC_DEFERRETURN,
	FUNC_PCSP,
	FUNC_PCFILE,
	FUNC_PCLN,
	FUNC_NPCDATA,
	FUNC_CU_OFFSET, /* from 1.16 */
};

struct layout {
	uint32_t magic;
	uint32_t entry_size; /* of an address in functab and in _func, and of a funcdata */
	/* The last of these has funcID in its first byte, and nfuncdata in its last. */
	uint32_t func_members;
	uint32_t first_part; /* the header's word that has funcnametab's offset, or 0 */
	uint32_t minpc, gofunc; /* moduledata's words. maxpc and text follow minpc */
	uint32_t inline_funcdata; /* which funcdata is the inline tree */
	uint32_t call_size; /* of an inlinedCall */
	uint32_t call_id,
		call_name; /* the offsets of its funcID and its name. parentPc follows that */
};

static const struct layout layouts[] = {
	[GO_FORMAT_1_2] = { 0xfffffffb, 8, 8, 0, 10, 0, 4, 20, 2, 12 },
	[GO_FORMAT_1_16] = { 0xfffffffa, 8, 9, 3, 20, 0, 3, 20, 2, 12 },
	[GO_FORMAT_1_18] = { 0xfffffff0, 4, 9, 4, 20, 38, 3, 20, 2, 12 },
	[GO_FORMAT_1_20] = { 0xfffffff1, 4, 10, 4, 20, 40, 3, 16, 0, 4 },
};

/* The bytes from some place to the end of its region. */
struct span {
	const uint8_t *bytes;
	uint64_t size;
};

struct go_table {
	go_region_list regions;
	const struct layout *layout;
	uint32_t function_count;
	uint32_t quantum; /* the unit of a distance in a pc-value table */
	struct span funcnametab, cutab, filetab, pctab, functab;
	struct span records; /* what functab's offsets count from */
	uint64_t text, gofunc; /* 0 in the formats that have whole addresses */
	uint8_t wrapper_id; /* 0 if the table does not mark wrappers */
	bool knows_inlining;
};

static struct span span_from(struct span span, uint64_t offset)
{
	return offset < span.size ? (struct span){ span.bytes + offset, span.size - offset } :
				    (struct span){ 0 };
}

static struct span span_at(go_region_list regions, uint64_t address)
{
	LIST_FOR_EACH(region, regions)
		if (address - region.address < region.size)
			return span_from((struct span){ region.bytes, region.size },
					 address - region.address);
	return (struct span){ 0 };
}

/* Reads a number of `size` bytes. Past the span's end, it gives 0. */
static uint64_t read_number(struct span span, uint64_t offset, uint32_t size)
{
	uint64_t number = 0;

	span = span_from(span, offset);
	if (span.size >= size)
		memcpy(&number, span.bytes, size);
	return number;
}

static uint32_t read_u32(struct span span, uint64_t index)
{
	return (uint32_t)read_number(span, index * sizeof(uint32_t), sizeof(uint32_t));
}

static uint64_t read_word(struct span span, uint64_t index)
{
	return read_number(span, index * POINTER, POINTER);
}

/* Returns NULL for a text that is empty or has no end. */
static const char *read_text(struct span span, uint64_t offset)
{
	span = span_from(span, offset);
	return span.size && *span.bytes && memchr(span.bytes, '\0', MIN(span.size, LONGEST_NAME)) ?
		       (const char *)span.bytes :
		       NULL;
}

/* Takes a number that has seven bits in each byte off the span. At the span's end, it gives 0. */
static uint32_t take_varint(struct span *span)
{
	uint32_t number = 0;

	for (uint32_t shift = 0; shift < 32 && span->size; shift += 7) {
		const uint8_t byte = *span->bytes;

		*span = span_from(*span, 1);
		number |= (uint32_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return number;
	}
	return 0;
}

enum go_format go_table_format(const struct go_table *table)
{
	return (enum go_format)(table->layout - layouts);
}

uint32_t go_table_function_count(const struct go_table *table)
{
	return table->function_count;
}

/* Entry `function_count` of functab has the end of the last function. */
static uint64_t start_of(const struct go_table *table, uint64_t number)
{
	const uint32_t size = table->layout->entry_size;

	return table->text + read_number(table->functab, 2 * number * size, size);
}

static uint64_t record_of(const struct go_table *table, uint64_t number)
{
	const uint32_t size = table->layout->entry_size;

	return read_number(table->functab, (2 * number + 1) * size, size);
}

/* Reads a member of a _func, or a pcdata, since those follow the members. */
static uint32_t member_of(const struct go_table *table, uint64_t record, uint64_t member)
{
	return read_u32(span_from(span_from(table->records, record), table->layout->entry_size),
			member);
}

static uint8_t func_id_of(const struct go_table *table, uint64_t record)
{
	return (uint8_t)member_of(table, record, table->layout->func_members - 1);
}

static uint8_t funcdata_count_of(const struct go_table *table, uint64_t record)
{
	return (uint8_t)(member_of(table, record, table->layout->func_members - 1) >> 24);
}

bool go_function_numbered(const struct go_table *table, uint32_t number,
			  struct go_function *function)
{
	const uint64_t record = record_of(table, number);

	*function = (struct go_function){
		.name = read_text(table->funcnametab, member_of(table, record, FUNC_NAME)),
		.start = start_of(table, number),
		.end = start_of(table, (uint64_t)number + 1),
		.arguments_size = member_of(table, record, FUNC_ARGS),
		.is_wrapper = table->wrapper_id && func_id_of(table, record) == table->wrapper_id,
		.record = record,
	};
	/* A record repeats its function's start. A probe anywhere else could corrupt the code. */
	return number < table->function_count && function->name &&
	       function->start < function->end &&
	       table->text + read_number(table->records, record, table->layout->entry_size) ==
		       function->start;
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint32_t above = 0;

	for (uint32_t high = table->function_count; above < high;) {
		const uint32_t middle = above + (high - above) / 2;

		if (start_of(table, middle) <= address)
			above = middle + 1;
		else
			high = middle;
	}
	return above && go_function_numbered(table, above - 1, function) && address < function->end;
}

/* Steps through a pc-value table. After each step, `value` holds from `start` up to `end`. */
struct pc_cursor {
	struct span rest;
	uint64_t start, end, limit;
	uint32_t quantum;
	int32_t value;
	bool has_begun;
};

static struct pc_cursor pc_cursor_for(const struct go_table *table,
				      const struct go_function *function, uint32_t offset)
{
	return (struct pc_cursor){ .rest = offset ? span_from(table->pctab, offset) :
						    (struct span){ 0 },
				   .end = function->start,
				   .limit = function->end,
				   .quantum = table->quantum,
				   .value = -1 };
}

/* A step is a change of the value, with its sign in the lowest bit, and then a length. */
static bool pc_cursor_step(struct pc_cursor *cursor)
{
	const uint32_t change = take_varint(&cursor->rest);
	const uint64_t length = (uint64_t)take_varint(&cursor->rest) * cursor->quantum;

	if ((!change && cursor->has_begun) || !length || length > cursor->limit - cursor->end)
		return false;
	cursor->has_begun = true;
	cursor->value = (int32_t)((uint32_t)cursor->value + (-(change & 1) ^ (change >> 1)));
	cursor->start = cursor->end;
	cursor->end += length;
	return true;
}

static int32_t value_at(const struct go_table *table, const struct go_function *function,
			enum func_member member, uint64_t address)
{
	struct pc_cursor cursor =
		pc_cursor_for(table, function, member_of(table, function->record, member));

	while (pc_cursor_step(&cursor))
		if (address < cursor.end)
			return cursor.value;
	return -1;
}

go_frame_size_list go_frame_sizes(const struct go_table *table, const struct go_function *function,
				  struct arena *arena)
{
	struct pc_cursor cursor =
		pc_cursor_for(table, function, member_of(table, function->record, FUNC_PCSP));
	go_frame_size_list sizes = { 0 };

	while (pc_cursor_step(&cursor) && cursor.value >= 0)
		LIST_APPEND(arena, sizes,
			    ((struct go_frame_size){ cursor.start, (uint32_t)cursor.value }));
	return sizes;
}

/* The bytes of a function's inline tree, which are none if it has no such funcdata. */
static struct span inline_tree_of(const struct go_table *table, uint64_t record)
{
	const struct layout *layout = table->layout;
	const uint64_t size = layout->entry_size;
	const uint64_t words =
		layout->func_members + (uint64_t)member_of(table, record, FUNC_NPCDATA);
	const uint64_t funcdata =
		(record + size + words * sizeof(uint32_t) + size - 1) / size * size;
	const uint64_t reference = read_number(
		table->records, funcdata + layout->inline_funcdata * size, layout->entry_size);

	if (funcdata_count_of(table, record) <= layout->inline_funcdata ||
	    reference == (size == POINTER ? 0 : UINT32_MAX))
		return (struct span){ 0 };
	return span_at(table->regions, table->gofunc + reference);
}

int32_t go_inlined_call_at(const struct go_inline_tree *tree, uint64_t address)
{
	uint32_t low = 0;

	for (uint32_t high = tree->runs.count; low < high;) {
		const uint32_t middle = low + (high - low) / 2;

		if (tree->runs.items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < tree->runs.count && tree->runs.items[low].start <= address ?
		       tree->runs.items[low].call :
		       -1;
}

/* Reads the runs, and returns how many calls they speak of. Nothing else gives the tree's size. */
static uint64_t read_runs(const struct go_table *table, const struct go_function *function,
			  struct arena *arena, struct go_inline_tree *tree)
{
	const uint32_t offset =
		member_of(table, function->record, FUNC_NPCDATA) > PCDATA_INLINE_INDEX ?
			member_of(table, function->record,
				  table->layout->func_members + PCDATA_INLINE_INDEX) :
			0;
	struct pc_cursor cursor = pc_cursor_for(table, function, offset);
	int64_t highest = -1;

	while (pc_cursor_step(&cursor)) {
		LIST_APPEND(arena, tree->runs,
			    ((struct go_inlined_run){ cursor.start, cursor.end,
						      MAX(cursor.value, -1) }));
		highest = MAX(highest, cursor.value);
	}
	return (uint64_t)(highest + 1);
}

static bool read_tree(const struct go_table *table, const struct go_function *function,
		      struct arena *arena, struct go_inline_tree *tree)
{
	const struct layout *layout = table->layout;
	const struct span entries = inline_tree_of(table, function->record);
	const uint64_t count = read_runs(table, function, arena, tree),
		       size = function->end - function->start;

	if (count > entries.size / layout->call_size || count > size * DEEPEST_INLINING)
		return false;
	for (uint64_t i = 0; i < count; i++) {
		const struct span entry =
			span_from(entries, i * layout->call_size + layout->call_name);
		const uint64_t mark = function->start + read_u32(entry, 1);
		const uint64_t id =
			read_number(entries, i * layout->call_size + layout->call_id, 1);
		const struct go_inlined_call call = {
			.name = read_text(table->funcnametab, read_u32(entry, 0)),
			.parent = go_inlined_call_at(tree, mark),
			.mark = mark,
			.is_wrapper = id == table->wrapper_id,
		};

		if (!call.name || !strchr(call.name, '.') || read_u32(entry, 1) >= size ||
		    call.parent >= (int64_t)i)
			return false;
		LIST_APPEND(arena, tree->calls, call);
	}
	LIST_FOR_EACH(run, tree->runs)
		for (int32_t i = run.call; i >= 0 && !tree->calls.items[i].start;
		     i = tree->calls.items[i].parent)
			tree->calls.items[i].start = run.start;
	return true;
}

bool go_read_inline_tree(const struct go_table *table, const struct go_function *function,
			 struct arena *arena, struct go_inline_tree *tree)
{
	*tree = (struct go_inline_tree){ 0 };
	if (table->knows_inlining && read_tree(table, function, arena, tree))
		return true;
	*tree = (struct go_inline_tree){ 0 };
	return false;
}

static const char *file_at(const struct go_table *table, const struct go_function *function,
			   uint64_t address)
{
	const int32_t number = value_at(table, function, FUNC_PCFILE, address);
	const uint64_t first =
		table->layout->first_part ? member_of(table, function->record, FUNC_CU_OFFSET) : 0;

	return number < 0 ?
		       NULL :
		       read_text(table->filetab, read_u32(table->cutab, first + (uint32_t)number));
}

const char *go_function_file(const struct go_table *table, const struct go_function *function)
{
	return file_at(table, function, function->start);
}

go_frame_list go_frames_at(const struct go_table *table, uint64_t address, struct arena *arena)
{
	go_frame_list frames = { 0 };
	struct go_function function;
	struct go_inline_tree tree;

	if (!go_function_at(table, address, &function))
		return frames;

	struct arena *scratch = arena_create();

	go_read_inline_tree(table, &function, scratch, &tree);
	for (;;) {
		const int32_t index =
			frames.count < DEEPEST_INLINING ? go_inlined_call_at(&tree, address) : -1;
		const int32_t line = value_at(table, &function, FUNC_PCLN, address);

		LIST_APPEND(arena, frames,
			    ((struct go_frame){
				    index < 0 ? function.name : tree.calls.items[index].name,
				    file_at(table, &function, address), (uint32_t)MAX(line, 0) }));
		if (index < 0)
			break;
		address = tree.calls.items[index].mark;
	}
	arena_destroy(scratch);
	return frames;
}

/* The header starts with the magic number, two zeros, the quantum and the size of a pointer. */
static const struct layout *layout_of(struct span header)
{
	const uint32_t sizes = read_u32(header, 1);

	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (read_u32(header, 0) == layouts[i].magic && !(sizes & 0xffff) &&
		    sizes >> 24 == POINTER)
			return &layouts[i];
	return NULL;
}

static void find_parts(struct go_table *table, struct span header)
{
	struct span *const parts[] = { &table->funcnametab, &table->cutab, &table->filetab,
				       &table->pctab, &table->records };
	const uint32_t first = table->layout->first_part;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		*parts[i] = first ? span_from(header, read_word(header, first + i)) : header;
	table->functab = first ? table->records : span_from(header, 2 * (uint64_t)POINTER);
	/* The oldest format has one list of files, whose offset follows functab. */
	if (!first)
		table->cutab = span_from(
			header,
			read_u32(span_from(table->functab,
					   (2 * (uint64_t)table->function_count + 1) * POINTER),
				 0));
}

/* Whether the functions are in order, and all in one region of code. That bounds all later work. */
static bool functions_are_in_code(const struct go_table *table)
{
	const uint64_t first = start_of(table, 0), end = start_of(table, table->function_count);

	for (uint32_t i = 0; i < table->function_count; i++)
		if (start_of(table, i) > start_of(table, (uint64_t)i + 1))
			return false;
	LIST_FOR_EACH(region, table->regions)
		if (region.is_code && first >= region.address &&
		    end - region.address <= region.size)
			return true;
	return false;
}

/* `moduledata` may be empty. If it is not, it must agree with the table. */
static bool read_header(struct go_table *table, struct span header, struct span moduledata)
{
	const struct layout *layout = table->layout = layout_of(header);
	const uint64_t count = read_word(header, 1);

	if (!layout || !count || count >= MIN(header.size / POINTER, UINT32_MAX))
		return false;
	table->function_count = (uint32_t)count;
	table->quantum = (uint8_t)read_number(header, 6, 1);
	/* From Go 1.26 on, the header's own copy of moduledata.text is 0. */
	table->text = layout->entry_size == POINTER ? 0 :
		      moduledata.size		    ? read_word(moduledata, layout->minpc + 2) :
						      read_word(header, 3);
	find_parts(table, header);
	return !moduledata.size || read_word(moduledata, layout->minpc) == start_of(table, 0);
}

/* Returns the first moduledata whose table has a header that agrees with it, or nothing. */
static struct span find_moduledata(struct go_table *table)
{
	LIST_FOR_EACH(region, table->regions) {
		const struct span all = { region.bytes, region.is_writable ? region.size : 0 };

		for (uint64_t at = -region.address % POINTER; at < all.size; at += POINTER) {
			const struct span moduledata = span_from(all, at);
			const uint64_t pointer = read_word(moduledata, 0);

			if (pointer &&
			    read_header(table, span_at(table->regions, pointer), moduledata))
				return moduledata;
		}
	}
	return (struct span){ 0 };
}

/*
 * The numbers of the special functions change with each release, but that of wrappers is always the
 * highest. Before Go 1.12 the whole member was nfuncdata, so its last byte is always 0.
 */
static uint8_t find_wrapper_id(const struct go_table *table)
{
	uint8_t highest = 0;
	bool has_ids = false;

	for (uint32_t i = 0; i < table->function_count; i++) {
		highest = MAX(highest, func_id_of(table, record_of(table, i)));
		has_ids |= funcdata_count_of(table, record_of(table, i)) > 0;
	}
	return has_ids ? highest : 0;
}

static bool first_trees_make_sense(const struct go_table *table)
{
	struct arena *scratch = arena_create();
	struct go_function function;
	uint32_t checked = 0;
	bool makes_sense = true;

	for (uint32_t i = 0; makes_sense && checked < TREES_CHECKED && i < table->function_count;
	     i++) {
		struct go_inline_tree tree = { 0 };

		makes_sense = !go_function_numbered(table, i, &function) ||
			      read_tree(table, &function, scratch, &tree);
		checked += tree.calls.count > 0;
	}
	arena_destroy(scratch);
	return makes_sense;
}

static bool find_inline_trees(struct go_table *table, struct span moduledata)
{
	if (!table->layout->gofunc)
		return table->wrapper_id && first_trees_make_sense(table);
	for (uint32_t i = 0; i <= GOFUNC_SLACK; i++) {
		table->gofunc = read_word(moduledata, table->layout->gofunc + i);
		if (table->gofunc && first_trees_make_sense(table))
			return true;
	}
	return false;
}

const struct go_table *go_table_find(struct arena *arena, go_region_list regions, uint64_t section)
{
	struct go_table table = { .regions = regions };
	const struct span moduledata = find_moduledata(&table);

	if ((!moduledata.size && !read_header(&table, span_at(regions, section), moduledata)) ||
	    !functions_are_in_code(&table))
		return NULL;
	table.wrapper_id = find_wrapper_id(&table);
	table.knows_inlining = find_inline_trees(&table, moduledata);
	return arena_copy(arena, &table, sizeof(table));
}
