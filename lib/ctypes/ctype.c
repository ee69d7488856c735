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
			struct suggestion *suggestion, uint32_t depth)
{
	const ctype_member_list members =
		depth < DEEPEST_ANONYMOUS ? ctype_members(record) : (ctype_member_list){ 0 };

	LIST_FOR_EACH(member, members) {
		*found = member;
		if (!strcmp(member.name, name) && *name)
			return true;
		if (*member.name && suggestion)
			suggestion_offer(suggestion, member.name);
	}
	/*
	 * Anonymous members come second, since a record's own members hide those of a base class.
	 */
	LIST_FOR_EACH(member, members) {
		if (!*member.name && member.type != record &&
		    find_member(member.type, name, found, suggestion, depth + 1)) {
			found->bit_offset += member.bit_offset;
			return true;
		}
	}
	return false;
}

bool ctype_find_member(struct ctype *record, const char *name, struct ctype_member *found)
{
	return find_member(record, name, found, NULL, 0);
}

void ctype_offer_member_names(struct ctype *record, struct suggestion *suggestion)
{
	find_member(record, "", &(struct ctype_member){ 0 }, suggestion, 0);
}
