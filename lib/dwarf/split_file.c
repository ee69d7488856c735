// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/split_file.h"

#include "lib/base/failure.h"

#include <dwarf.h>
#include <string.h>

/* Reads a number of up to 8 bytes, and moves past it. Past the end, it gives 0. */
static uint64_t take_number(struct byte_range *rest, size_t size)
{
	uint64_t number = 0;

	if (rest->size >= size)
		memcpy(&number, rest->bytes, size);
	*rest = byte_range_slice(*rest, size, SIZE_MAX);
	return GUINT64_FROM_LE(number);
}

static uint64_t take_uleb128(struct byte_range *rest)
{
	uint64_t number = 0, byte = 0x80;

	for (uint32_t shift = 0; byte & 0x80; shift += 7) {
		byte = take_number(rest, 1);
		number |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return number;
}

/*
 * A split unit's lists of ranges and locations count from its skeleton's DW_AT_low_pc, and libdw
 * has no call that sets that base. The unit cannot grow to hold the attribute, since its DIEs refer
 * to each other by offset. But its id takes 8 bytes, and is of no more use once it has been read.
 * So the address takes the id's place, in our private mapping of the file:
 *
 * - In DWARF 5 the id ends the header. The header becomes DW_UT_compile's, which has none, and the
 *   freed bytes become the first attribute of the unit's DIE.
 * - In DWARF 4 the id is the attribute DW_AT_GNU_dwo_id. That stays, in a form that takes no bytes,
 *   since it tells libdw that the location lists are in GNU's split format.
 *
 * This function gives the abbreviations that describe the result.
 */
static struct byte_range abbreviations_with_low_pc(struct arena *arena, struct byte_range rest,
						   bool id_is_in_header)
{
	static const uint8_t low_pc[] = { DW_AT_low_pc, DW_FORM_addr },
			     empty_id[] = { DW_AT_GNU_dwo_id % 0x80 + 0x80, DW_AT_GNU_dwo_id / 0x80,
					    DW_FORM_implicit_const, 0 };
	GString *table = g_string_new(NULL);

	while (rest.size) {
		struct byte_range from = rest;
		const bool is_entry = take_uleb128(&rest),
			   is_unit = is_entry && take_uleb128(&rest) == DW_TAG_compile_unit;

		if (is_entry)
			take_number(&rest, 1); /* whether it has children */
		g_string_append_len(table, (char *)from.bytes, (gssize)(from.size - rest.size));
		if (is_unit && id_is_in_header)
			g_string_append_len(table, (const char *)low_pc, sizeof(low_pc));
		for (uint64_t name = is_entry; name && rest.size;) {
			from = rest;
			name = take_uleb128(&rest);
			if (take_uleb128(&rest) == DW_FORM_implicit_const)
				take_uleb128(&rest);
			if (is_unit && !id_is_in_header && name == DW_AT_GNU_dwo_id) {
				g_string_append_len(table, (const char *)low_pc, sizeof(low_pc));
				g_string_append_len(table, (const char *)empty_id,
						    sizeof(empty_id));
			} else {
				g_string_append_len(table, (char *)from.bytes,
						    (gssize)(from.size - rest.size));
			}
		}
	}

	const struct byte_range result = { arena_copy(arena, table->str, table->len + 1),
					   table->len };

	g_string_free(table, TRUE);
	return result;
}

/* Turns the id in a DWARF 5 header into the DIE's first attribute. Returns where that is. */
static uint8_t *move_id_into_die(Dwarf_Die *die, uint8_t offset_size, const uint8_t *end)
{
	uint8_t *const old_die = die->addr, *const new_die = old_die - sizeof(uint64_t);
	/* Between the unit's type and its id lie the address size and the abbreviations' offset. */
	uint8_t *const unit_type = new_die - offset_size - 2;
	struct byte_range rest = { old_die, (size_t)(end - old_die) };
	const size_t before = rest.size;

	take_uleb128(&rest);
	*unit_type = DW_UT_compile;
	memmove(new_die, old_die, before - rest.size);
	return new_die + (before - rest.size);
}

/* Notes the contribution's units, and makes room for DW_AT_low_pc in each compile unit. */
static void prepare(struct split_file *file, struct contribution *contribution)
{
	const struct byte_range info = contribution->sections.each[DEBUG_INFO];
	struct byte_range *abbreviations = &contribution->sections.each[DEBUG_ABBREV];
	Dwarf *dwarf = section_set_open(&contribution->sections, file->elf);
	bool id_is_in_header = false;
	Dwarf_Half version;
	Dwarf_Die die;
	uint8_t type, address_size, offset_size;
	uint64_t id;

	contribution->is_prepared = true;
	for (Dwarf_CU *at = NULL;
	     dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, NULL, NULL) &&
	     !dwarf_cu_info(at, &version, &type, &die, NULL, &id, &address_size, &offset_size);) {
		Dwarf_Attribute attribute;

		if (type == DW_UT_split_type || type == DW_UT_type)
			g_hash_table_insert(file->by_signature, GSIZE_TO_POINTER(id), contribution);
		/* libdw takes a DWARF 4 unit that has a dwo name and no children for a skeleton. */
		if ((type != DW_UT_split_compile && type != DW_UT_skeleton) || !info.size ||
		    address_size != sizeof(uint64_t) || dwarf_tag(&die) != DW_TAG_compile_unit ||
		    (version < 5 &&
		     !dwarf_hasform(dwarf_attr(&die, DW_AT_GNU_dwo_id, &attribute), DW_FORM_data8)))
			continue;
		id_is_in_header = version >= 5;

		const uint8_t *low_pc = id_is_in_header ? move_id_into_die(&die, offset_size,
									   info.bytes + info.size) :
							  attribute.valp;

		LIST_APPEND(file->arena, contribution->compile_units,
			    ((struct split_compile_unit){
				    id, dwarf_dieoffset(&die) - (id_is_in_header ? sizeof(id) : 0),
				    .low_pc_at = (size_t)(low_pc - info.bytes) }));
		g_hash_table_insert(file->by_id, GSIZE_TO_POINTER(id), contribution);
	}
	section_set_close(dwarf);
	if (contribution->compile_units.count)
		*abbreviations =
			abbreviations_with_low_pc(file->arena, *abbreviations, id_is_in_header);
}

static struct contribution *add_contribution(struct split_file *file, struct section_set sections)
{
	struct contribution *contribution = ARENA_NEW(file->arena, struct contribution);

	*contribution = (struct contribution){ sections, .number = file->contributions.count };
	LIST_APPEND(file->arena, file->contributions, contribution);
	return contribution;
}

/* The section that a DW_SECT_* value stands for, or DEBUG_SECTION_COUNT if Spile reads no such. */
static enum debug_section section_of_column(uint64_t column, bool is_gnu)
{
	switch (column) {
	case 1:
		return DEBUG_INFO;
	case 2:
		return DEBUG_TYPES;
	case 3:
		return DEBUG_ABBREV;
	case 5:
		return is_gnu ? DEBUG_LOC : DEBUG_LOCLISTS;
	case 6:
		return DEBUG_STR_OFFSETS;
	case 8:
		return is_gnu ? DEBUG_SECTION_COUNT : DEBUG_RNGLISTS;
	default:
		return DEBUG_SECTION_COUNT;
	}
}

static uint64_t table_entry(struct byte_range table, uint64_t index, size_t size)
{
	table = byte_range_slice(table, index * size, size);
	return take_number(&table, size);
}

/*
 * Reads .debug_cu_index or .debug_tu_index, which section 7.3.5.3 of DWARF 5 describes. GNU's
 * version 2 differs only in what the columns stand for.
 */
static bool read_package_index(struct split_file *file, const struct section_set *whole,
			       struct byte_range rest, GHashTable *by_key, GError **error)
{
	enum {
		MOST_COLUMNS = 16
	};
	const uint64_t version = take_number(&rest, 4), column_count = take_number(&rest, 4),
		       row_count = take_number(&rest, 4), slot_count = take_number(&rest, 4);

	if (!row_count)
		return true;
	if ((version != 2 && version != 5) || column_count > MOST_COLUMNS ||
	    rest.size < 12 * slot_count + 4 * column_count * (1 + 2 * row_count))
		return fail(error, "its index is damaged, or of an unknown version");

	const struct byte_range rows = byte_range_slice(rest, 8 * slot_count, SIZE_MAX),
				cells = byte_range_slice(rest, 12 * slot_count, SIZE_MAX);

	for (uint64_t slot = 0; slot < slot_count; slot++) {
		/* Row 0 names the columns. The rows of offsets follow, and then those of sizes. */
		const uint64_t row = table_entry(rows, slot, 4);
		struct section_set share = { .each[DEBUG_STR] = whole->each[DEBUG_STR] };

		if (!row || row > row_count)
			continue;
		for (uint64_t column = 0; column < column_count; column++) {
			const enum debug_section kind =
				section_of_column(table_entry(cells, column, 4), version == 2);
			const uint64_t cell = row * column_count + column;

			if (kind != DEBUG_SECTION_COUNT)
				share.each[kind] = byte_range_slice(
					whole->each[kind], table_entry(cells, cell, 4),
					table_entry(cells, cell + row_count * column_count, 4));
		}
		g_hash_table_insert(by_key, GSIZE_TO_POINTER(table_entry(rest, slot, 8)),
				    add_contribution(file, share));
	}
	return true;
}

static void add_unit_sections(struct split_file *file, struct section_set shared)
{
	shared.each[DEBUG_INFO] = shared.each[DEBUG_TYPES] = (struct byte_range){ 0 };
	for (Elf_Scn *at = NULL; (at = elf_nextscn(file->elf, at));) {
		const enum debug_section kind = debug_section_kind(file->elf, at, true);
		struct section_set sections = shared;

		if ((kind == DEBUG_INFO || kind == DEBUG_TYPES) &&
		    debug_section_read(file->elf, at, &sections.each[kind]))
			prepare(file, add_contribution(file, sections));
	}
}

static bool read_contributions(struct split_file *file, GError **error)
{
	struct section_set whole = { 0 };

	if (elf_kind(file->elf) != ELF_K_ELF || gelf_getclass(file->elf) != ELFCLASS64)
		return fail(error, "it is not a 64-bit ELF file");
	for (Elf_Scn *at = NULL; (at = elf_nextscn(file->elf, at));) {
		const enum debug_section kind = debug_section_kind(file->elf, at, true);

		if (kind != DEBUG_SECTION_COUNT &&
		    !debug_section_read(file->elf, at, &whole.each[kind]))
			return fail(error, "libelf says of a section: %s", elf_errmsg(-1));
	}
	if (!whole.each[DEBUG_INFO].size)
		return fail(error, "it holds no split DWARF, or is truncated");
	if (whole.each[DEBUG_CU_INDEX].size)
		return read_package_index(file, &whole, whole.each[DEBUG_CU_INDEX], file->by_id,
					  error) &&
		       read_package_index(file, &whole, whole.each[DEBUG_TU_INDEX],
					  file->by_signature, error);
	add_unit_sections(file, whole);
	return true;
}

struct split_file *split_file_open(struct arena *arena, int descriptor, GError **error)
{
	struct split_file *file = ARENA_NEW(arena, struct split_file);

	*file = (struct split_file){ arena, elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL),
				     .by_id = g_hash_table_new(NULL, NULL),
				     .by_signature = g_hash_table_new(NULL, NULL) };
	if (!read_contributions(file, error)) {
		split_file_close(file);
		return NULL;
	}
	elf_cntl(file->elf, ELF_C_FDDONE);
	return file;
}

void split_file_close(struct split_file *file)
{
	g_hash_table_unref(file->by_id);
	g_hash_table_unref(file->by_signature);
	elf_end(file->elf);
}

struct split_compile_unit *split_file_find_unit(struct split_file *file, uint64_t id,
						struct contribution **contribution)
{
	struct contribution *holder = g_hash_table_lookup(file->by_id, GSIZE_TO_POINTER(id));

	if (!holder)
		return NULL;
	if (!holder->is_prepared)
		prepare(file, holder);
	*contribution = holder;
	for (uint32_t i = 0; i < holder->compile_units.count; i++) {
		struct split_compile_unit *unit = &holder->compile_units.items[i];

		if (unit->id == id &&
		    unit->low_pc_at + sizeof(uint64_t) <= holder->sections.each[DEBUG_INFO].size)
			return unit;
	}
	return NULL;
}

struct contribution *split_file_find_type(const struct split_file *file, uint64_t signature)
{
	return g_hash_table_lookup(file->by_signature, GSIZE_TO_POINTER(signature));
}
