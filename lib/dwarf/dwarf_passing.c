// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * C++ passes and returns a class by its address if it is "non-trivial for the purposes of calls",
 * as the Itanium C++ ABI says. Clang records that. For gcc it follows from the class's members.
 */
#include "lib/dwarf/dwarf_passing.h"

#include <string.h>

/* Older releases of elfutils lack these values of DW_AT_language. */
enum {
	LANGUAGE_C17 = 0x2c,
	LANGUAGE_C_PLUS_PLUS_17 = 0x2a,
	LANGUAGE_C_PLUS_PLUS_20 = 0x2b,
};

static bool is_reference_to(Dwarf_Die *parameter, const char *class_name)
{
	Dwarf_Die type;

	return die_follow(parameter, DW_AT_type, &type) && die_peel_type(&type, &type) &&
	       (dwarf_tag(&type) == DW_TAG_reference_type ||
		dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
	       die_follow(&type, DW_AT_type, &type) && die_peel_type(&type, &type) &&
	       !g_strcmp0(dwarf_diename(&type), class_name);
}

/* A constructor has its class's name, but without the template's arguments. */
static bool copies_or_moves(Dwarf_Die *method, const char *name, const char *class_name)
{
	uint32_t parameters = 0;
	bool takes_own_class = false;

	if (strlen(name) != strcspn(class_name, "<") || !g_str_has_prefix(class_name, name))
		return false;
	FOR_EACH_CHILD(child, method)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    !die_flag(&child, DW_AT_artificial) && !parameters++)
			takes_own_class = is_reference_to(&child, class_name);
	return parameters == 1 && takes_own_class;
}

static bool is_user_provided(Dwarf_Die *method)
{
	return !die_flag(method, DW_AT_artificial) && !die_flag(method, DW_AT_deleted) &&
	       die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) != DW_DEFAULTED_in_class;
}

enum record_passing dwarf_record_passing(Dwarf_Die *record)
{
	const uint64_t stated = die_number(record, DW_AT_calling_convention, DW_CC_normal);
	const char *class_name = dwarf_diename(record) ?: "";
	uint32_t constructors = 0, deleted = 0; /* of those that copy or move */

	if (stated == DW_CC_pass_by_value || stated == DW_CC_pass_by_reference)
		return stated == DW_CC_pass_by_value ? PASSED_BY_VALUE : PASSED_BY_REFERENCE;
	FOR_EACH_CHILD(child, record) {
		const char *name = dwarf_diename(&child) ?: "";

		if (die_number(&child, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
			return PASSED_BY_REFERENCE;
		if (dwarf_tag(&child) != DW_TAG_subprogram ||
		    (*name != '~' && !copies_or_moves(&child, name, class_name)))
			continue;
		if (is_user_provided(&child))
			return PASSED_BY_REFERENCE;
		constructors += *name != '~';
		deleted += *name != '~' && die_flag(&child, DW_AT_deleted);
	}
	return constructors && constructors == deleted ? PASSED_BY_REFERENCE :
							 PASSED_AS_MEMBERS_ARE;
}

enum call_convention dwarf_call_convention(Dwarf_Die *function)
{
	Dwarf_Die unit;

	switch (dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1) {
	case DW_LANG_C:
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case LANGUAGE_C17:
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case LANGUAGE_C_PLUS_PLUS_17:
	case LANGUAGE_C_PLUS_PLUS_20:
		return CONVENTION_C;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
	case DW_LANG_Go:
		return CONVENTION_UNKNOWN;
	default:
		return CONVENTION_C_FOR_SCALARS;
	}
}
