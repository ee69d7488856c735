// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/ctypes/ctype.h"

#include <string.h>

static struct ctype *completed(struct ctype *type)
{
	if (!type->completed) {
		type->completed = true;
		type->source->complete(type);
	}
	return type;
}

void ctype_source_destroy(void *source)
{
	((struct ctype_source *)source)->destroy(source);
}

struct ctype *ctype_target(struct ctype *type)
{
	return completed(type)->target;
}

ctype_member_list ctype_members(struct ctype *record)
{
	return completed(record)->members;
}

ctype_enumerator_list ctype_enumerators(struct ctype *type)
{
	return completed(type)->enumerators;
}

struct ctype *ctype_long(void)
{
	static struct ctype type = { CTYPE_INTEGER, "long", sizeof(int64_t), .is_signed = true,
				     .completed = true };

	return &type;
}

struct ctype *ctype_integer(struct arena *arena, uint64_t size, bool is_signed)
{
	struct ctype *type = arena_copy(arena, ctype_long(), sizeof(*type));

	type->kind = size == 1 || size == 2 || size == 4 || size == 8 ? CTYPE_INTEGER : CTYPE_OTHER;
	type->name = arena_printf(arena, "%sint%u_t", is_signed ? "" : "u", 8 * (uint32_t)size);
	type->size = size;
	type->is_signed = is_signed;
	return type;
}

struct ctype *ctype_derive(struct arena *arena, enum ctype_kind kind, struct ctype *target,
			   uint64_t size)
{
	const struct ctype type = {
		kind, arena_printf(arena, "%s%s", target->name, kind == CTYPE_POINTER ? "*" : "[]"),
		size, .completed = true, .target = target
	};

	return arena_copy(arena, &type, sizeof(type));
}

const char *ctype_compiler_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "long", "long int" },
		{ "unsigned long", "long unsigned int" },
		{ "long long", "long long int" },
		{ "unsigned long long", "long long unsigned int" },
		{ "short", "short int" },
		{ "unsigned short", "short unsigned int" },
		{ "unsigned", "unsigned int" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	return name;
}

/* A damaged file can make a record contain itself. */
enum {
	DEEPEST_ANONYMOUS = 16
};

static bool find_member(struct ctype *record, const char *name, struct ctype_member *found,
			uint32_t depth)
{
	const ctype_member_list members =
		depth < DEEPEST_ANONYMOUS ? ctype_members(record) : (ctype_member_list){ 0 };

	LIST_FOR_EACH(member, members) {
		*found = member;
		if (!strcmp(member.name, name) && *name)
			return true;
	}
	/*
	 * Anonymous members come second, since a record's own members hide those of a base class.
	 */
	LIST_FOR_EACH(member, members) {
		if (!*member.name && member.type != record &&
		    find_member(member.type, name, found, depth + 1)) {
			found->bit_offset += member.bit_offset;
			return true;
		}
	}
	return false;
}

bool ctype_find_member(struct ctype *record, const char *name, struct ctype_member *found)
{
	return find_member(record, name, found, 0);
}

/* Adds each name that ctype_find_member() would find. `seen` has the records so far. */
static void list_names(struct ctype *record, GPtrArray *names, GHashTable *seen, uint32_t depth)
{
	const ctype_member_list members =
		depth < DEEPEST_ANONYMOUS && g_hash_table_add(seen, record) ?
			ctype_members(record) :
			(ctype_member_list){ 0 };

	LIST_FOR_EACH(member, members) {
		if (!*member.name)
			list_names(member.type, names, seen, depth + 1);
		else if (!g_ptr_array_find_with_equal_func(names, member.name, g_str_equal, NULL))
			g_ptr_array_add(names, (char *)member.name);
	}
}

const char *ctype_member_hint(struct arena *arena, struct ctype *record, const char *name)
{
	enum {
		LONGEST_LIST = 1000
	};
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct suggestion suggestion = { .wanted = name };
	uint32_t listed = 0;

	list_names(record, names, seen, 0);
	for (uint32_t i = 0; i < names->len; i++)
		suggestion_offer(&suggestion, names->pdata[i]);
	if (suggestion.count)
		return suggestion_hint(&suggestion, arena);

	GString *text = g_string_new(names->len ? "its members are" : "it has no members");

	for (; listed < names->len && text->len < LONGEST_LIST; listed++)
		g_string_append_printf(text, "%s %.*s", listed ? "," : "", LONGEST_LIST,
				       (const char *)names->pdata[listed]);
	if (listed < names->len)
		g_string_append_printf(text, ", and %u more", names->len - listed);
	return arena_take_string(arena, text);
}
