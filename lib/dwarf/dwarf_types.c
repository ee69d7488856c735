// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/dwarf_types.h"

#include "lib/dwarf/dwarf_index.h"
#include "lib/dwarf/dwarf_passing.h"

#include <string.h>

struct dwarf_types {
	struct ctype_source source;
	struct binary *binary;
	GHashTable *by_id;
};

static const char *keyword_for(int tag)
{
	return tag == DW_TAG_structure_type   ? "struct " :
	       tag == DW_TAG_class_type	      ? "class " :
	       tag == DW_TAG_union_type	      ? "union " :
	       tag == DW_TAG_enumeration_type ? "enum " :
						"";
}

static const char *suffix_for(int tag)
{
	return tag == DW_TAG_pointer_type				? "*" :
	       tag == DW_TAG_reference_type				? "&" :
	       tag == DW_TAG_rvalue_reference_type			? "&&" :
	       tag == DW_TAG_array_type					? "[]" :
	       tag == DW_TAG_const_type					? " const" :
	       tag == DW_TAG_volatile_type				? " volatile" :
	       tag == DW_TAG_subroutine_type				? "()" :
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type ? "" :
									  NULL;
}

/* `type` is NULL for void. */
static const char *spell(struct arena *arena, Dwarf_Die *type, uint32_t depth)
{
	Dwarf_Die inner;

	if (!type || depth > DEEPEST_DIE)
		return "void";
	if (!suffix_for(dwarf_tag(type)))
		return arena_printf(arena, "%s%s", keyword_for(dwarf_tag(type)),
				    dwarf_diename(type) ?: "{...}");
	return arena_printf(
		arena, "%s%s",
		spell(arena, die_follow(type, DW_AT_type, &inner) ? &inner : NULL, depth + 1),
		suffix_for(dwarf_tag(type)));
}

const char *dwarf_spell_type_of(struct arena *arena, Dwarf_Die *die)
{
	Dwarf_Die type;

	return spell(arena, die_follow(die, DW_AT_type, &type) ? &type : NULL, 0);
}

/* Finds a type's DIE in the index. `keyword` is such as "struct ", or NULL for any kind of type. */
static bool find_definition(struct binary *binary, const char *name, const char *keyword,
			    Dwarf_Die *found)
{
	const char *last = g_strrstr_len(name, (gssize)strcspn(name, "<"), "::"),
		   *plain = last ? last + 2 : name;
	const struct index_rows rows = dwarf_index_find(binary, plain, strlen(plain) + 1);

	for (uint32_t i = 0; i < rows.count; i++)
		if (rows.items[i].kind == INDEX_TYPE &&
		    (!last || !strcmp(dwarf_index_text(binary, rows.items[i].full_name), name)) &&
		    die_by_id(binary, rows.items[i].die, found) &&
		    (!keyword || !strcmp(keyword_for(dwarf_tag(found)), keyword)))
			return true;
	return false;
}

static void describe_base(Dwarf_Die *die, struct ctype *type)
{
	const uint64_t encoding = die_number(die, DW_AT_encoding, DW_ATE_unsigned);

	type->is_complex = encoding == DW_ATE_complex_float;
	type->is_float =
		encoding == DW_ATE_float || encoding == DW_ATE_decimal_float || type->is_complex;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->is_character = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
	if (encoding != DW_ATE_float && !type->is_complex && type->size &&
	    type->size <= sizeof(int64_t) && !(type->size & (type->size - 1)))
		type->kind = CTYPE_INTEGER;
}

static uint64_t count_of(Dwarf_Die *range)
{
	return die_number(range, DW_AT_count, die_number(range, DW_AT_upper_bound, UINT64_MAX) + 1);
}

/* libdw cannot size an array whose elements are of a type in another view of split DWARF. */
static uint64_t size_of(Dwarf_Die *type, uint32_t depth)
{
	Dwarf_Die element;
	Dwarf_Word size;

	if (!dwarf_aggregate_size(type, &size))
		return size;
	if (depth > DEEPEST_DIE || dwarf_tag(type) != DW_TAG_array_type ||
	    !die_follow(type, DW_AT_type, &element) || !die_peel_type(&element, &element))
		return 0;
	size = size_of(&element, depth + 1);
	FOR_EACH_CHILD(range, type)
		size *= count_of(&range);
	return size;
}

static void describe(struct dwarf_types *types, Dwarf_Die *die, struct ctype *type)
{
	const int tag = dwarf_tag(die);
	Dwarf_Die underlying;

	type->name = spell(types->binary->arena, die, 0);
	type->size = size_of(die, 0);
	type->alignment = (uint32_t)die_number(die, DW_AT_alignment, 0);
	type->kind = CTYPE_OTHER;
	type->is_enum = tag == DW_TAG_enumeration_type && !dwarf_hasattr(die, DW_AT_declaration);
	if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) {
		describe_base(die_follow(die, DW_AT_type, &underlying) &&
					      die_peel_type(&underlying, &underlying) ?
				      &underlying :
				      die,
			      type);
	} else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		   tag == DW_TAG_rvalue_reference_type) {
		type->kind = CTYPE_POINTER;
		type->size = sizeof(uint64_t);
	} else if (tag == DW_TAG_array_type) {
		type->kind = CTYPE_ARRAY;
		type->is_vector = die_flag(die, DW_AT_GNU_vector);
	} else if (*keyword_for(tag) && !dwarf_hasattr(die, DW_AT_declaration)) {
		type->kind = CTYPE_RECORD;
		type->is_union = tag == DW_TAG_union_type;
	}
}

static struct ctype *type_for(struct dwarf_types *types, Dwarf_Die *die)
{
	Dwarf_Die peeled, defined;
	const bool is_void = !die || !die_peel_type(die, &peeled);

	if (!is_void && dwarf_hasattr(&peeled, DW_AT_declaration) && dwarf_diename(&peeled) &&
	    find_definition(types->binary, dwarf_diename(&peeled), keyword_for(dwarf_tag(&peeled)),
			    &defined))
		peeled = defined;

	void *key = is_void ? NULL : GSIZE_TO_POINTER(die_id(types->binary->dwarf, &peeled));
	struct ctype *type = g_hash_table_lookup(types->by_id, key);

	if (type)
		return type;
	type = ARENA_NEW(types->binary->arena, struct ctype);
	*type = (struct ctype){
		.kind = CTYPE_VOID, .name = "void", .source = &types->source, .id = (uintptr_t)key
	};
	if (!is_void)
		describe(types, &peeled, type);
	g_hash_table_insert(types->by_id, key, type);
	return type;
}

struct ctype *dwarf_type_of(struct binary *binary, Dwarf_Die *die)
{
	Dwarf_Die type;

	return type_for((struct dwarf_types *)dwarf_types_of(binary),
			die_follow(die, DW_AT_type, &type) ? &type : NULL);
}

struct ctype *dwarf_type_at(struct binary *binary, Dwarf_Die *type)
{
	return type_for((struct dwarf_types *)dwarf_types_of(binary), type);
}

/* A form such as DW_FORM_data1 has no sign. Only one as wide as the type takes the type's. */
bool dwarf_enumerator_value(Dwarf_Die *enumeration, Dwarf_Die *child, int64_t *value)
{
	const uint64_t size = die_number(enumeration, DW_AT_byte_size, 0);
	Dwarf_Attribute attribute;
	Dwarf_Die underlying;
	Dwarf_Word number;

	if (dwarf_tag(child) != DW_TAG_enumerator ||
	    dwarf_formudata(dwarf_attr(child, DW_AT_const_value, &attribute), &number))
		return false;
	*value = (int64_t)number;
	if (!size || size >= sizeof(number) || !(number >> (8 * size - 1)))
		return true;

	const bool has_underlying = die_follow(enumeration, DW_AT_type, &underlying) &&
				    die_peel_type(&underlying, &underlying);
	const uint64_t encoding = die_number(has_underlying ? &underlying : enumeration,
					     DW_AT_encoding, 0),
		       upper_bits = UINT64_MAX << 8 * size;

	if (encoding)
		*value = (int64_t)(encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ?
					   number | upper_bits :
					   number & ~upper_bits);
	return true;
}

static void add_enumerators(struct binary *binary, Dwarf_Die *die, struct ctype *type)
{
	FOR_EACH_CHILD(child, die) {
		struct ctype_enumerator enumerator = { .name = dwarf_diename(&child) };

		if (enumerator.name && dwarf_enumerator_value(die, &child, &enumerator.value))
			LIST_APPEND(binary->arena, type->enumerators, enumerator);
	}
}

/* Returns false for a virtual base class, whose offset is known only at run time. */
static bool find_bit_offset(Dwarf_Die *die, struct ctype_member *member)
{
	const uint64_t bytes = dwarf_hasattr(die, DW_AT_data_member_location) ?
				       die_number(die, DW_AT_data_member_location, UINT64_MAX) :
				       0;

	member->bit_offset = 8 * bytes + die_number(die, DW_AT_data_bit_offset, 0);
	/* The older DW_AT_bit_offset counts from the most significant bit of the storage unit. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
				      die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
	return bytes != UINT64_MAX && member->bit_size <= 64;
}

static void add_members(struct binary *binary, Dwarf_Die *die, struct ctype *record)
{
	record->passing = dwarf_record_passing(die);
	FOR_EACH_CHILD(child, die) {
		const int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration))
			continue;

		struct ctype_member member = {
			dwarf_diename(&child) ?: "", dwarf_type_of(binary, &child),
			.bit_size = (uint32_t)die_number(&child, DW_AT_bit_size, 0)
		};

		if (find_bit_offset(&child, &member))
			LIST_APPEND(binary->arena, record->members, member);
	}
}

/* One DIE holds all of an array's dimensions. Each after the first becomes an array of its own. */
static struct ctype *element_of(struct binary *binary, Dwarf_Die *array)
{
	struct ctype *element = dwarf_type_of(binary, array);
	LIST(uint64_t) counts = { 0 };

	FOR_EACH_CHILD(range, array)
		LIST_APPEND(binary->arena, counts, count_of(&range));
	for (uint32_t i = counts.count; i-- > 1;)
		element = ctype_derive(binary->arena, CTYPE_ARRAY, element,
				       counts.items[i] * element->size);
	return element;
}

static void complete(struct ctype *type)
{
	struct binary *binary = ((struct dwarf_types *)type->source)->binary;
	Dwarf_Die die;

	if (type->is_enum && die_by_id(binary, type->id, &die))
		add_enumerators(binary, &die, type);
	if (type->kind < CTYPE_POINTER || type->kind > CTYPE_RECORD)
		return;
	if (!die_by_id(binary, type->id, &die))
		type->target = type_for((struct dwarf_types *)type->source, NULL);
	else if (type->kind == CTYPE_RECORD)
		add_members(binary, &die, type);
	else
		type->target = type->kind == CTYPE_ARRAY ? element_of(binary, &die) :
							   dwarf_type_of(binary, &die);
}

static struct ctype *find(struct ctype_source *source, const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union ", "enum " };
	struct dwarf_types *types = (struct dwarf_types *)source;
	Dwarf_Die die;

	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
		if (find_definition(
			    types->binary,
			    name + (g_str_has_prefix(name, keywords[i]) ? strlen(keywords[i]) : 0),
			    keywords[i], &die))
			return type_for(types, &die);
	if (find_definition(types->binary, name, NULL, &die) ||
	    find_definition(types->binary, ctype_compiler_spelling(name), NULL, &die))
		return type_for(types, &die);
	return NULL;
}

static void offer_names(struct ctype_source *source, struct suggestion *suggestion)
{
	struct binary *binary = ((struct dwarf_types *)source)->binary;
	const struct index_rows rows = dwarf_index_all(binary);

	for (uint32_t i = 0; i < rows.count; i++)
		if (rows.items[i].kind == INDEX_TYPE)
			suggestion_offer(suggestion, dwarf_index_text(binary, rows.items[i].name));
}

static void destroy(struct ctype_source *source)
{
	g_hash_table_unref(((struct dwarf_types *)source)->by_id);
}

struct ctype_source *dwarf_types_of(struct binary *binary)
{
	if (!binary->dwarf_types) {
		struct dwarf_types *types = ARENA_NEW(binary->arena, struct dwarf_types);

		*types = (struct dwarf_types){ { find, offer_names, complete, destroy },
					       binary,
					       g_hash_table_new(NULL, NULL) };
		binary->dwarf_types = &types->source;
		binary_set_on_destroy(binary->set, ctype_source_destroy, &types->source);
	}
	return binary->dwarf_types;
}

struct ctype *binary_find_type(struct binary *binary, const char *name,
			       struct suggestion *suggestion)
{
	struct ctype_source *btf = binary_btf(binary);
	struct ctype *type = btf ? btf->find(btf, name) : NULL;
	struct ctype_source *dwarf =
		!type && binary_open(binary, NULL) && binary_has_dwarf(binary) ?
			dwarf_types_of(binary) :
			NULL;

	if (dwarf)
		type = dwarf->find(dwarf, name);
	if (!type && suggestion && (btf || dwarf))
		(btf ?: dwarf)->offer_names(btf ?: dwarf, suggestion);
	return type;
}
