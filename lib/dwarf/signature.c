// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/signature.h"

#include "lib/names/mangling.h"

#include <string.h>

enum {
	/* Damaged DWARF can make a type its own part, any number of times. */
	MOST_DIES = 2000
};

struct speller {
	GString *text;
	uint32_t style;
	uint32_t die_count;
};

static void spell_name(struct speller *speller, Dwarf_Die *die);
static void spell_type_of(struct speller *speller, Dwarf_Die *die);

Dwarf_Die function_declaration(Dwarf_Die *function)
{
	Dwarf_Die die = *function;
	Dwarf_Attribute link;

	for (uint32_t i = 0; i < DEEPEST_DIE; i++) {
		Dwarf_Die next;

		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &link) ?:
					       dwarf_attr(&die, DW_AT_specification, &link),
				       &next))
			break;
		die = next;
	}
	return die;
}

const char *function_linkage_name(Dwarf_Die *function)
{
	Dwarf_Attribute name;

	return dwarf_formstring(
		dwarf_attr_integrate(function, DW_AT_linkage_name, &name) ?:
			dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &name));
}

/* Identical functions may share an address, so the symbol must hold the function's own word. */
const char *function_symbol_at(struct binary *binary, Dwarf_Die *function, uint64_t address)
{
	const symbol_list symbols = binary_symbols(binary);
	const char *name = dwarf_diename(function) ?: "";
	g_autofree char *word = g_strndup(name, strcspn(name, "< "));

	for (uint32_t i = symbols_up_to(symbols, address);
	     i-- && symbols.items[i].address == address;) {
		g_autofree char *demangled = demangle(symbols.items[i].name);

		if (demangled && strstr(demangled, word))
			return symbols.items[i].name;
	}
	return NULL;
}

/* A DIE has no link to its parent, but lies between that and the parent's next sibling. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
	if (!dwarf_diecu(die, parent, NULL, NULL))
		return false;
	for (uint32_t depth = 0; depth < DEEPEST_DIE; depth++) {
		Dwarf_Die holder = { 0 };

		FOR_EACH_CHILD(child, parent) {
			if (child.addr == die->addr)
				return true;
			if (child.addr > die->addr)
				break;
			holder = child;
		}
		if (!holder.addr)
			break;
		*parent = holder;
	}
	return false;
}

static bool is_const_member(Dwarf_Die *object_parameter)
{
	Dwarf_Die pointer, object;

	return die_follow(object_parameter, DW_AT_type, &pointer) &&
	       die_peel_type(&pointer, &pointer) && die_follow(&pointer, DW_AT_type, &object) &&
	       dwarf_tag(&object) == DW_TAG_const_type;
}

/* Returns whether the function is a const member. */
static bool spell_parameter_types(struct speller *speller, Dwarf_Die *function)
{
	bool is_const = false;

	FOR_EACH_CHILD(child, function) {
		const int tag = dwarf_tag(&child);
		const char *comma = g_str_has_suffix(speller->text->str, "(") ? "" : ", ";

		if (tag == DW_TAG_GNU_formal_parameter_pack && ++speller->die_count < MOST_DIES) {
			spell_parameter_types(speller, &child);
		} else if (tag == DW_TAG_unspecified_parameters) {
			g_string_append_printf(speller->text, "%s...", comma);
		} else if (tag == DW_TAG_formal_parameter && die_flag(&child, DW_AT_artificial)) {
			is_const |= is_const_member(&child);
		} else if (tag == DW_TAG_formal_parameter) {
			g_string_append(speller->text, comma);
			spell_type_of(speller, &child);
		}
	}
	return is_const;
}

static void spell_parameters(struct speller *speller, Dwarf_Die *function, bool with_qualifiers)
{
	g_string_append_c(speller->text, '(');

	const bool is_const = spell_parameter_types(speller, function);

	g_string_append_c(speller->text, ')');
	if (with_qualifiers)
		g_string_append_printf(speller->text, "%s%s", is_const ? " const" : "",
				       die_flag(function, DW_AT_reference)	  ? " &" :
				       die_flag(function, DW_AT_rvalue_reference) ? " &&" :
										    "");
}

static const char *suffix_of(int tag)
{
	switch (tag) {
	case DW_TAG_pointer_type:
		return "*";
	case DW_TAG_reference_type:
		return "&";
	case DW_TAG_rvalue_reference_type:
		return "&&";
	case DW_TAG_const_type:
		return " const";
	case DW_TAG_volatile_type:
		return " volatile";
	case DW_TAG_array_type:
		return " []";
	case DW_TAG_restrict_type:
		return "";
	default:
		return NULL;
	}
}

static void spell_type_of(struct speller *speller, Dwarf_Die *die)
{
	Dwarf_Die type, target;

	if (++speller->die_count > MOST_DIES || !die_follow(die, DW_AT_type, &type)) {
		g_string_append(speller->text, "void");
		return;
	}

	const int tag = dwarf_tag(&type);
	const bool has_target = die_follow(&type, DW_AT_type, &target);
	/* A struct with no name of its own goes by its typedef's. */
	const bool names_target =
		has_target && dwarf_hasattr(&target, DW_AT_decl_line) && !dwarf_diename(&target);

	if (tag == DW_TAG_pointer_type && has_target &&
	    dwarf_tag(&target) == DW_TAG_subroutine_type) {
		spell_type_of(speller, &target);
		g_string_append(speller->text, " (*)");
		spell_parameters(speller, &target, false);
	} else if (suffix_of(tag) || (tag == DW_TAG_typedef && !names_target &&
				      !(speller->style & SIGNATURE_KEEPS_TYPEDEFS))) {
		spell_type_of(speller, &type);
		g_string_append(speller->text, suffix_of(tag) ?: "");
	} else if (tag == DW_TAG_base_type) {
		g_string_append(speller->text, dwarf_diename(&type) ?: "");
	} else {
		spell_name(speller, &type);
	}
}

/* A lambda's class has no name, and DWARF does not give the number that its symbol has. */
static void spell_unnamed_class(struct speller *speller, Dwarf_Die *class)
{
	FOR_EACH_CHILD(member, class) {
		if (dwarf_tag(&member) == DW_TAG_subprogram &&
		    g_str_has_prefix(dwarf_diename(&member) ?: "", "operator()")) {
			g_string_append(speller->text, "{lambda");
			spell_parameters(speller, &member, false);
			g_string_append_c(speller->text, '}');
			return;
		}
	}
	g_string_append(speller->text, "{unnamed type}");
}

static void spell_scope(struct speller *speller, Dwarf_Die *die)
{
	Dwarf_Die scope = *die, inner;

	do {
		inner = scope;
		if (++speller->die_count > MOST_DIES || !find_parent(&inner, &scope))
			return;
	} while (dwarf_tag(&scope) == DW_TAG_lexical_block);
	if (!dwarf_diecu(&scope, &inner, NULL, NULL) || inner.addr == scope.addr)
		return;
	spell_name(speller, &scope);
	if (dwarf_tag(&scope) == DW_TAG_subprogram && g_strcmp0(dwarf_diename(&scope), "main")) {
		inner = function_declaration(&scope);
		spell_parameters(speller, &inner, true);
	}
	g_string_append(speller->text, "::");
}

static void spell_name(struct speller *speller, Dwarf_Die *die)
{
	Dwarf_Die declaration = function_declaration(die);
	const char *name = dwarf_diename(die);
	const bool is_namespace = dwarf_tag(die) == DW_TAG_namespace;

	spell_scope(speller, &declaration);
	if (is_namespace && speller->style & SIGNATURE_MARKS_INLINE &&
	    die_flag(die, DW_AT_export_symbols))
		g_string_append(speller->text, "inline ");
	if (name || is_namespace)
		g_string_append(speller->text, name ?: "(anonymous namespace)");
	else
		spell_unnamed_class(speller, die);
}

char *function_signature(Dwarf_Die *function, uint32_t style)
{
	struct speller speller = { g_string_new(NULL), style, 0 };
	Dwarf_Die declaration = function_declaration(function);

	spell_name(&speller, function);
	if (style & SIGNATURE_HAS_PARAMETERS)
		spell_parameters(&speller, &declaration, true);
	return g_string_free(speller.text, FALSE);
}
