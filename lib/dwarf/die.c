// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/die.h"

#include "lib/dwarf/split_dwarf.h"

#include <string.h>

#define IN_ALT_FILE (UINT64_C(1) << 63)
#define IN_DEBUG_TYPES (UINT64_C(1) << 62)

enum {
	OFFSET_BITS = 38 /* of an id. The number of a view lies between those and the flags */
};

uint64_t die_id(Dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf *own = dwarf_cu_getdwarf(die->cu);
	const uint64_t view = own == dwarf ? 0 : split_view_number(own);
	Dwarf_Half version = 0;
	uint8_t unit_type = 0;

	dwarf_cu_info(die->cu, &version, &unit_type, NULL, NULL, NULL, NULL, NULL);
	return dwarf_dieoffset(die) | view << OFFSET_BITS |
	       (own == dwarf || view ? 0 : IN_ALT_FILE) |
	       (version < 5 && unit_type == DW_UT_type ? IN_DEBUG_TYPES : 0);
}

bool die_by_id(struct binary *binary, uint64_t id, Dwarf_Die *die)
{
	const uint32_t view = (uint32_t)((id & ~(IN_ALT_FILE | IN_DEBUG_TYPES)) >> OFFSET_BITS);
	Dwarf *dwarf = id & IN_ALT_FILE ? dwarf_getalt(binary->dwarf) :
		       view		? split_view_open(binary, view) :
					  binary->dwarf;

	return id && (id & IN_DEBUG_TYPES ? dwarf_offdie_types : dwarf_offdie)(
			     dwarf, id % (UINT64_C(1) << OFFSET_BITS), die);
}

static bool follow(Dwarf_Attribute *attribute, Dwarf_Die *target)
{
	return attribute &&
	       (split_follow_signature(attribute, target) || dwarf_formref_die(attribute, target));
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;
	Dwarf_Die defined;

	if (!follow(dwarf_attr_integrate(die, attribute, &found), target))
		return false;
	/* A stub with a signature stands for a type that a type unit defines. */
	if (follow(dwarf_attr(target, DW_AT_signature, &found), &defined))
		*target = defined;
	return true;
}

char *type_unit_scope_of(Dwarf_Die *parent, Dwarf_Die *child)
{
	Dwarf_Die declaration, *scopes = NULL;

	if (dwarf_tag(parent) != DW_TAG_type_unit ||
	    !die_follow(child, DW_AT_specification, &declaration))
		return NULL;

	GString *names = g_string_new(NULL);

	/* The first scope is the declaration itself, and the last is the unit. */
	for (int i = dwarf_getscopes_die(&declaration, &scopes) - 2; i > 0; i--)
		if (dwarf_diename(&scopes[i]))
			g_string_append_printf(names, "%s::", dwarf_diename(&scopes[i]));
	free(scopes);
	return g_string_free(names, FALSE);
}

bool die_peel_type(Dwarf_Die *type, Dwarf_Die *peeled)
{
	*peeled = *type;
	for (uint32_t depth = 0; depth < DEEPEST_DIE; depth++) {
		const int tag = dwarf_tag(peeled);

		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type && tag != DW_TAG_immutable_type &&
		    tag != DW_TAG_packed_type && tag != DW_TAG_shared_type)
			return tag != DW_TAG_invalid;
		if (!die_follow(peeled, DW_AT_type, peeled))
			break;
	}
	return false;
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t instead)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? instead :
											number;
}

bool die_flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag = false;

	return !dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &flag) && flag;
}

bool die_line_unit(Dwarf_Die *die, Dwarf_Die *unit)
{
	Dwarf_Die own;

	if (!dwarf_diecu(die, &own, NULL, NULL))
		return false;
	if (!split_line_unit(&own, unit))
		*unit = own;
	return true;
}

Dwarf_Line *unit_line_at(Dwarf_Die *unit, Dwarf_Addr address)
{
	Dwarf_Die with_lines;

	return die_line_unit(unit, &with_lines) ? dwarf_getsrc_die(&with_lines, address) : NULL;
}

/* dwarf_decl_file() takes file 0 for none, but DWARF 5 uses it. */
const char *die_file_in(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Die unit;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    !die_line_unit(&unit, &unit) || dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, number, NULL, NULL) ?: "";
}

/*
 * gcc gives a lambda's position to its class, which the call operator's first parameter leads to.
 */
static bool find_lambda_class(Dwarf_Die *function, Dwarf_Die *class)
{
	return !strncmp(dwarf_diename(function) ?: "", "operator()", strlen("operator()")) &&
	       die_follow(function, DW_AT_object_pointer, class) &&
	       die_follow(class, DW_AT_type, class) && die_peel_type(class, class) &&
	       die_follow(class, DW_AT_type, class) && die_peel_type(class, class);
}

/*
 * Go gives an inlined function no file, and before 1.20 gives no function a line. The position of
 * the first instruction serves, or that of the inlined call which holds that instruction.
 */
static const char *find_go_position(Dwarf_Die *function, uint32_t *line)
{
	const int tag = dwarf_tag(function);
	Dwarf_Die unit;
	int number = 0;

	if ((tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) ||
	    !dwarf_diecu(function, &unit, NULL, NULL) || dwarf_srclang(&unit) != DW_LANG_Go)
		return "";

	const uint64_t entry = die_entry_pc(function);
	Dwarf_Line *row = unit_line_at(&unit, entry);

	FOR_EACH_CHILD(child, function) {
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
		    dwarf_haspc(&child, entry) > 0) {
			*line = (uint32_t)die_number(&child, DW_AT_call_line, 0);
			return die_file_in(&child, DW_AT_call_file);
		}
	}
	dwarf_lineno(row, &number);
	*line = (uint32_t)number;
	return dwarf_linesrc(row, NULL, NULL) ?: "";
}

const char *die_file(Dwarf_Die *die)
{
	const char *file = die_file_in(die, DW_AT_decl_file);
	Dwarf_Die class;

	if (*file)
		return file;
	return find_lambda_class(die, &class) ? die_file_in(&class, DW_AT_decl_file) :
						find_go_position(die, &(uint32_t){ 0 });
}

uint32_t die_line(Dwarf_Die *die)
{
	uint32_t line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
	Dwarf_Die class;

	if (!line && find_lambda_class(die, &class))
		return (uint32_t)die_number(&class, DW_AT_decl_line, 0);
	if (!line)
		find_go_position(die, &line);
	return line;
}

/*
 * Without DW_AT_entry_pc or DW_AT_low_pc, the first range serves: compilers list it before any cold
 * part.
 */
uint64_t die_entry_pc(Dwarf_Die *die)
{
	Dwarf_Addr address, base, end;

	if (!dwarf_entrypc(die, &address))
		return address;
	return dwarf_ranges(die, 0, &base, &address, &end) > 0 ? address : 0;
}

static bool own_unit_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
	split_find_skeletons(binary);
	/* clang writes no .debug_aranges, so a program's units are then searched one by one. */
	if (dwarf_addrdie(binary->dwarf, address, unit))
		return true;
	for (Dwarf_CU *at = NULL; binary->kind == BINARY_USER &&
				  !dwarf_get_units(binary->dwarf, at, &at, NULL, NULL, unit, NULL);)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

bool unit_die_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
	if (!own_unit_at(binary, address, unit))
		return false;
	split_unit_of(unit);
	return true;
}

const char *unit_problem_at(struct binary *binary, Dwarf_Addr address)
{
	Dwarf_Die unit;

	return binary_has_dwarf(binary) && split_find_skeletons(binary) &&
			       own_unit_at(binary, address, &unit) ?
		       split_unit_of(&unit) :
		       NULL;
}

static bool find_function(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *found, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		*found = child;
		if (dwarf_tag(&child) == DW_TAG_subprogram ?
			    dwarf_haspc(&child, address) > 0 :
			    dwarf_tag(&child) == DW_TAG_namespace && depth < DEEPEST_DIE &&
				    find_function(&child, address, found, depth + 1))
			return true;
	}
	return false;
}

bool function_die_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function)
{
	return find_function(unit, address, function, 0);
}
