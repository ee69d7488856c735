// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/die.h"

#define IN_SHARED_FILE (UINT64_C(1) << 63)

uint64_t entry_id(Dwarf *dwarf, Dwarf_Die *entry)
{
	return dwarf_dieoffset(entry) |
	       (dwarf_cu_getdwarf(entry->cu) == dwarf ? 0 : IN_SHARED_FILE);
}

bool entry_by_id(struct binary *binary, uint64_t id, Dwarf_Die *entry)
{
	return id && dwarf_offdie(id & IN_SHARED_FILE ? dwarf_getalt(binary->dwarf) : binary->dwarf,
				  id & ~IN_SHARED_FILE, entry);
}

bool entry_follow(Dwarf_Die *entry, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(entry, attribute, &found), target);
}

uint64_t entry_number(Dwarf_Die *entry, unsigned int attribute, uint64_t instead)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) ? instead :
											  number;
}

bool entry_flag(Dwarf_Die *entry, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag = false;

	return !dwarf_formflag(dwarf_attr_integrate(entry, attribute, &found), &flag) && flag;
}

/* dwarf_decl_file() takes file 0 for none, but DWARF 5 uses it. */
const char *entry_file_in(Dwarf_Die *entry, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Die unit;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) ||
	    !dwarf_cu_die(found.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, number, NULL, NULL) ?: "";
}

const char *entry_file(Dwarf_Die *entry)
{
	return entry_file_in(entry, DW_AT_decl_file);
}

/* Compilers list the range that holds the entry first, before any cold part. */
uint64_t entry_start(Dwarf_Die *entry)
{
	Dwarf_Addr address, base, end;

	if (!dwarf_entrypc(entry, &address))
		return address;
	return dwarf_ranges(entry, 0, &base, &address, &end) > 0 ? address : 0;
}

bool entry_unit_at(struct binary *binary, Dwarf_Addr address, Dwarf_Die *unit)
{
	/* clang writes no table of addresses. */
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
			    dwarf_tag(&child) == DW_TAG_namespace && depth < DEEPEST_ENTRY &&
				    find_function(&child, address, found, depth + 1))
			return true;
	}
	return false;
}

bool entry_function_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *function)
{
	return find_function(unit, address, function, 0);
}
