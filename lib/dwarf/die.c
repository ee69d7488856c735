// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/die.h"

#define IN_ALT_FILE (UINT64_C(1) << 63)

uint64_t die_id(Dwarf *dwarf, Dwarf_Die *die)
{
	return dwarf_dieoffset(die) | (dwarf_cu_getdwarf(die->cu) == dwarf ? 0 : IN_ALT_FILE);
}

bool die_by_id(struct binary *binary, uint64_t id, Dwarf_Die *die)
{
	return id && dwarf_offdie(id & IN_ALT_FILE ? dwarf_getalt(binary->dwarf) : binary->dwarf,
				  id & ~IN_ALT_FILE, die);
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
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

/* dwarf_decl_file() takes file 0 for none, but DWARF 5 uses it. */
const char *die_file_in(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Die unit;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, number, NULL, NULL) ?: "";
}

const char *die_file(Dwarf_Die *die)
{
	return die_file_in(die, DW_AT_decl_file);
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

bool unit_die_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
	/* clang writes no .debug_aranges, so a program's units are then searched one by one. */
	if (dwarf_addrdie(binary->dwarf, address, unit))
		return true;
	for (Dwarf_CU *at = NULL; binary->kind == BINARY_USER &&
				  !dwarf_get_units(binary->dwarf, at, &at, NULL, NULL, unit, NULL);)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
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
