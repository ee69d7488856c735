// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/split_dwarf.h"

#include "lib/dwarf/split_search.h"

#include <dwarf.h>
#include <string.h>

enum {
	MOST_PROBLEMS_NAMED = 3
};

/* A skeleton with its split unit, or else a contribution that holds type units. */
struct view {
	struct split_dwarf *split;
	uint32_t number; /* for type units, 0 until the survey */
	struct split_file *file; /* NULL until it is found */
	struct section_set sections;
	Dwarf *dwarf; /* NULL while it is closed */

	/* The rest is for a skeleton. */
	Dwarf_Die skeleton;
	Dwarf_Off unit_die;
	const char *problem; /* why the split unit cannot be had */
	Dwarf *lines; /* NULL while it is closed */
};

struct split_dwarf {
	struct binary *binary;
	struct section_set own; /* the binary's sections */
	struct split_search *search; /* NULL until a file is wanted */
	LIST(struct view *) numbered, all;
	GHashTable *type_views; /* by contribution */
	struct split_survey survey; /* its stamp is NULL until it is made */
};

/*
 * libdw has no room for a caller's data, and a DIE knows only its unit and its handle. So this one
 * table gives the view for each open handle and for each skeleton's Dwarf_CU, in all binaries.
 */
static GHashTable *views;
G_LOCK_DEFINE_STATIC(views);

static struct view *view_for(const void *key)
{
	G_LOCK(views);

	struct view *view = views ? g_hash_table_lookup(views, key) : NULL;

	G_UNLOCK(views);
	return view;
}

/* A view of NULL removes the key. */
static void set_view_for(void *key, struct view *view)
{
	G_LOCK(views);
	views = views ?: g_hash_table_new(NULL, NULL);
	if (key && view)
		g_hash_table_insert(views, key, view);
	else
		g_hash_table_remove(views, key);
	G_UNLOCK(views);
}

static void close_handle(Dwarf **handle)
{
	set_view_for(*handle, NULL);
	g_clear_pointer(handle, section_set_close);
}

static Dwarf *open_handle(struct view *view, const struct section_set *sections)
{
	Dwarf *handle = section_set_open(sections, view->split->binary->elf);

	set_view_for(handle, view);
	return handle;
}

static void destroy_split(void *data)
{
	struct split_dwarf *split = data;

	LIST_FOR_EACH(view, split->all) {
		set_view_for(view->skeleton.cu, NULL);
		close_handle(&view->dwarf);
		close_handle(&view->lines);
	}
	g_hash_table_unref(split->type_views);
}

static struct view *add_view(struct split_dwarf *split)
{
	struct view *view = ARENA_NEW(split->binary->arena, struct view);

	view->split = split;
	LIST_APPEND(split->binary->arena, split->all, view);
	return view;
}

static void give_number(struct view *view)
{
	LIST_APPEND(view->split->binary->arena, view->split->numbered, view);
	view->number = view->split->numbered.count;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static const char *dwo_name_of(Dwarf_Die *unit)
{
	return text_of(unit, DW_AT_dwo_name) ?: text_of(unit, DW_AT_GNU_dwo_name);
}

/* libdw's own verdict is wrong for a skeleton of DWARF 4 that has children. */
bool unit_is_skeleton(Dwarf_Die *unit)
{
	return dwo_name_of(unit);
}

static struct split_dwarf *split_of(struct binary *binary)
{
	if (binary->split)
		return binary->split;

	struct split_dwarf *split = binary->split = ARENA_NEW(binary->arena, struct split_dwarf);
	Elf *elf = dwarf_getelf(binary->dwarf);
	Dwarf_Die unit;

	*split = (struct split_dwarf){ binary, .type_views = g_hash_table_new(NULL, NULL) };
	binary_set_on_destroy(binary->set, destroy_split, split);
	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));) {
		const enum debug_section kind = debug_section_kind(elf, at, false);

		if (kind != DEBUG_SECTION_COUNT)
			debug_section_read(elf, at, &split->own.each[kind]);
	}
	/* Split code needs .debug_addr, which spares a kernel this walk over all its units. */
	for (Dwarf_CU *at = NULL;
	     split->own.each[DEBUG_ADDR].size &&
	     !dwarf_get_units(binary->dwarf, at, &at, NULL, NULL, &unit, NULL);) {
		if (!unit.addr || !unit_is_skeleton(&unit))
			continue;

		struct view *view = add_view(split);

		view->skeleton = unit;
		give_number(view);
		set_view_for(at, view);
	}
	return split;
}

bool split_find_skeletons(struct binary *binary)
{
	return split_of(binary)->numbered.count;
}

/* The binary's section, from the offset that an attribute of the skeleton gives. */
static struct byte_range share_of(struct view *view, enum debug_section kind, unsigned int base)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	if (dwarf_attr(&view->skeleton, base, &attribute) && dwarf_formudata(&attribute, &offset))
		return (struct byte_range){ 0 };
	return byte_range_slice(view->split->own.each[kind], offset, SIZE_MAX);
}

static void join_unit(struct view *view, uint64_t id)
{
	struct contribution *contribution;
	struct split_compile_unit *unit = split_file_find_unit(view->file, id, &contribution);
	struct byte_range *info = &view->sections.each[DEBUG_INFO];
	Dwarf_Attribute attribute;
	Dwarf_Addr low_pc = 0;

	view->sections = contribution->sections;
	view->sections.each[DEBUG_ADDR] =
		share_of(view, DEBUG_ADDR,
			 dwarf_hasattr(&view->skeleton, DW_AT_addr_base) ? DW_AT_addr_base :
									   DW_AT_GNU_addr_base);
	view->sections.each[DEBUG_RANGES] = share_of(view, DEBUG_RANGES, DW_AT_GNU_ranges_base);
	view->unit_die = unit->die;
	/* An object file can be linked in twice, at two addresses. */
	if (unit->is_claimed)
		info->bytes = arena_copy(view->split->binary->arena, info->bytes, info->size);
	unit->is_claimed = true;
	dwarf_formaddr(dwarf_attr(&view->skeleton, DW_AT_low_pc, &attribute), &low_pc);
	memcpy(info->bytes + unit->low_pc_at, &low_pc, sizeof(low_pc));
}

static bool find_file(struct view *view)
{
	struct split_dwarf *split = view->split;
	uint64_t id = 0;

	if (view->file || view->problem)
		return view->file;
	split->search = split->search ?: split_search_create(split->binary);
	dwarf_cu_info(view->skeleton.cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	view->file =
		split_search_find(split->search, id, text_of(&view->skeleton, DW_AT_comp_dir) ?: "",
				  dwo_name_of(&view->skeleton), &view->problem);
	if (view->file)
		join_unit(view, id);
	return view->file;
}

static Dwarf *open_view(struct view *view)
{
	if (!view->dwarf && find_file(view))
		view->dwarf = open_handle(view, &view->sections);
	return view->dwarf;
}

/* The view of the type unit that has the signature, or NULL. */
static struct view *type_view(struct split_dwarf *split, struct split_file *file,
			      uint64_t signature)
{
	struct contribution *contribution = split_file_find_type(file, signature);
	struct view *view = g_hash_table_lookup(split->type_views, contribution);

	if (contribution && !view) {
		view = add_view(split);
		view->file = file;
		view->sections = contribution->sections;
		g_hash_table_insert(split->type_views, contribution, view);
	}
	return view;
}

/* Numbers a file's type units, but for those that an earlier file had. */
static void survey_types(struct split_dwarf *split, struct split_file *file, GHashTable *seen)
{
	GHashTableIter each;
	void *signature;

	g_hash_table_iter_init(&each, file->by_signature);
	while (g_hash_table_iter_next(&each, &signature, NULL)) {
		struct view *view = g_hash_table_add(seen, signature) ?
					    type_view(split, file, GPOINTER_TO_SIZE(signature)) :
					    NULL;

		if (view && !view->number)
			give_number(view);
	}
}

static const char *describe_problems(const struct split_dwarf *split)
{
	GString *text = g_string_new(NULL);
	uint32_t count = 0;

	LIST_FOR_EACH(view, split->numbered)
		if (view->problem && count++ < MOST_PROBLEMS_NAMED)
			g_string_append_printf(text, "%s%s", text->len ? "; " : "", view->problem);
	if (count > MOST_PROBLEMS_NAMED)
		g_string_append_printf(text, "; and %u more cannot be used",
				       count - MOST_PROBLEMS_NAMED);

	const char *kept = arena_take_string(split->binary->arena, text);

	return count ? kept : NULL;
}

const struct split_survey *split_survey(struct binary *binary)
{
	struct split_dwarf *split = split_of(binary);

	if (split->survey.stamp)
		return &split->survey;

	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) signatures = g_hash_table_new(NULL, NULL);

	LIST_FOR_EACH(view, split->numbered)
		if (find_file(view) && g_hash_table_add(files, view->file))
			survey_types(split, view->file, signatures);
	LIST_FOR_EACH(view, split->numbered)
		split->survey.size += view->sections.each[DEBUG_INFO].size +
				      view->sections.each[DEBUG_TYPES].size;
	split->survey.view_count = split->numbered.count;
	split->survey.stamp = split->search ? split_search_stamp(split->search) : "";
	split->survey.problem = describe_problems(split);
	return &split->survey;
}

const char *dwarf_missing_parts(struct binary *binary)
{
	return binary_has_dwarf(binary) ? binary->alt_problem ?: split_survey(binary)->problem :
					  NULL;
}

static struct view *view_numbered(struct binary *binary, uint32_t number)
{
	const struct split_dwarf *split = split_of(binary);

	if (number > split->numbered.count)
		split_survey(binary);
	return number && number <= split->numbered.count ? split->numbered.items[number - 1] : NULL;
}

Dwarf *split_view_open(struct binary *binary, uint32_t number)
{
	struct view *view = view_numbered(binary, number);

	return view ? open_view(view) : NULL;
}

/* A repeat of a type unit is numbered after the survey's, since no cached id leads to it. */
uint32_t split_view_number(Dwarf *dwarf)
{
	struct view *view = view_for(dwarf);

	if (view && !view->number)
		split_survey(view->split->binary);
	if (view && !view->number)
		give_number(view);
	return view ? view->number : 0;
}

void split_view_visit(struct binary *binary, uint32_t number, unit_visitor *visit, void *data)
{
	struct view *view = view_numbered(binary, number);
	const bool was_open = view->dwarf || view->lines;
	Dwarf *dwarf = open_view(view);
	Dwarf_Die unit;
	uint8_t type;

	if (view->skeleton.cu && dwarf && dwarf_offdie(dwarf, view->unit_die, &unit))
		visit(&unit, data);
	for (Dwarf_CU *at = NULL; !view->skeleton.cu && dwarf &&
				  !dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, NULL);)
		if (type == DW_UT_split_type || type == DW_UT_type)
			visit(&unit, data);
	if (!was_open) {
		close_handle(&view->dwarf);
		close_handle(&view->lines);
	}
}

const char *split_unit_of(Dwarf_Die *unit)
{
	struct view *view = view_for(unit->cu);
	Dwarf_Die found;

	if (view && open_view(view) && dwarf_offdie(view->dwarf, view->unit_die, &found))
		*unit = found;
	return view ? view->problem : NULL;
}

/*
 * The skeleton itself does not serve for its line table. With -fsplit-dwarf-inlining it has
 * children, so in DWARF 4 libdw takes it for a split unit, and finds no lines. This makes a plain
 * unit with no more than a DW_AT_stmt_list and a DW_AT_comp_dir.
 */
static Dwarf *open_lines(struct view *view)
{
	static uint8_t abbreviations[] = { 1,
					   DW_TAG_compile_unit,
					   DW_CHILDREN_no,
					   DW_AT_stmt_list,
					   DW_FORM_sec_offset,
					   DW_AT_comp_dir,
					   DW_FORM_string,
					   0,
					   0,
					   0 };
	const char *folder = text_of(&view->skeleton, DW_AT_comp_dir) ?: "";
	struct __attribute__((packed)) {
		uint32_t length;
		uint16_t version;
		uint32_t abbreviations;
		uint8_t address_size, code;
		uint32_t stmt_list;
		char comp_dir[];
	} * unit;
	const size_t size = sizeof(*unit) + strlen(folder) + 1;
	const struct section_set *own = &view->split->own;

	unit = arena_alloc(view->split->binary->arena, size);
	unit->length = (uint32_t)(size - sizeof(unit->length));
	unit->version = 4;
	unit->address_size = sizeof(uint64_t);
	unit->code = abbreviations[0];
	memcpy(unit->comp_dir, folder, strlen(folder) + 1);
	return open_handle(view, &(struct section_set){ {
					 [DEBUG_INFO] = { (uint8_t *)unit, size },
					 [DEBUG_ABBREV] = { abbreviations, sizeof(abbreviations) },
					 [DEBUG_LINE] = share_of(view, DEBUG_LINE, DW_AT_stmt_list),
					 [DEBUG_LINE_STR] = own->each[DEBUG_LINE_STR],
					 [DEBUG_STR] = own->each[DEBUG_STR],
				 } });
}

bool split_line_unit(Dwarf_Die *die, Dwarf_Die *unit)
{
	struct view *view = view_for(die->cu) ?: view_for(dwarf_cu_getdwarf(die->cu));
	Dwarf_CU *first;

	if (!view || !view->skeleton.cu || !dwarf_hasattr(&view->skeleton, DW_AT_stmt_list))
		return false;
	view->lines = view->lines ?: open_lines(view);
	return view->lines && !dwarf_get_units(view->lines, NULL, &first, NULL, NULL, unit, NULL);
}

static bool find_type_in(Dwarf *dwarf, uint64_t signature, Dwarf_Die *type)
{
	uint8_t unit_type;
	uint64_t id;

	for (Dwarf_CU *at = NULL;
	     dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, NULL, NULL);)
		if (!dwarf_cu_info(at, NULL, &unit_type, NULL, NULL, &id, NULL, NULL) &&
		    (unit_type == DW_UT_split_type || unit_type == DW_UT_type) && id == signature)
			return !dwarf_cu_info(at, NULL, NULL, NULL, type, NULL, NULL, NULL);
	return false;
}

bool split_follow_signature(Dwarf_Attribute *attribute, Dwarf_Die *type)
{
	const struct view *from = dwarf_hasform(attribute, DW_FORM_ref_sig8) ?
					  view_for(dwarf_cu_getdwarf(attribute->cu)) :
					  NULL;
	Dwarf_Attribute as_number;
	Dwarf_Word signature;

	if (!from || !from->file)
		return false;
	as_number =
		(Dwarf_Attribute){ DW_AT_signature, DW_FORM_data8, attribute->valp, attribute->cu };

	struct view *to = dwarf_formudata(&as_number, &signature) ?
				  NULL :
				  type_view(from->split, from->file, signature);

	return to && find_type_in(open_view(to), signature, type);
}

/*
 * gcc asks the linker for the variable's address, and not its offset. Some linkers give it the one
 * and some the other, so a value that could be either is refused.
 */
bool split_tls_offset(struct binary *binary, Dwarf_Attribute *location, Dwarf_Op *op,
		      uint64_t *offset)
{
	Dwarf_Attribute entry;
	Dwarf_Die unit;
	GElf_Phdr segment;

	if (!location || dwarf_getlocation_attr(location, op, &entry) ||
	    dwarf_formudata(&entry, offset) ||
	    !dwarf_cu_die(location->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return false;
	if (!g_str_has_prefix(text_of(&unit, DW_AT_producer) ?: "", "GNU "))
		return true;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type != PT_TLS || *offset - segment.p_vaddr >= segment.p_memsz)
			continue;
		if (*offset < segment.p_memsz)
			return false;
		*offset -= segment.p_vaddr;
	}
	return true;
}
