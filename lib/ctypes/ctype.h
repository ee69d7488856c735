/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one model of C types, whatever format describes them. Typedefs and qualifiers are gone.
 * What a type refers to is read only when asked for, since a kernel's types all lead to each other.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/suggest.h"

#include <stdbool.h>

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER, /* enums and booleans too */
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_RECORD, /* a struct or a union */
	CTYPE_OTHER, /* floats, functions, and records that are only declared */
};

/* How a call passes a record. */
enum record_passing {
	PASSED_AS_MEMBERS_ARE, /* by value, unless one of its members must go by reference */
	PASSED_BY_VALUE,
	PASSED_BY_REFERENCE,
};

struct ctype_member {
	const char *name; /* "" for an anonymous struct or union */
	struct ctype *type;
	uint64_t bit_offset;
	uint32_t bit_size; /* 0 unless it is a bit field */
};

typedef LIST(struct ctype_member) ctype_member_list;

struct ctype_enumerator {
	const char *name;
	int64_t value;
	bool is_doubtful; /* older BTF may have lost the value's sign, or its upper half */
};

typedef LIST(struct ctype_enumerator) ctype_enumerator_list;
typedef LIST(struct ctype *) ctype_list;

struct ctype {
	enum ctype_kind kind;
	const char *name; /* as C writes the type, for messages */
	uint64_t size;
	bool is_signed, is_character, is_float, is_enum, is_union;
	bool is_complex; /* a pair of floating-point numbers */
	bool is_vector; /* an array that is one SIMD value */
	uint32_t alignment; /* 0 unless the source asks for one */
	enum record_passing passing; /* known once ctype_members() has been called */

	/* The rest is for the source that made the type. Others use the accessors below. */
	struct ctype_source *source;
	uint64_t id; /* the source's own handle for the type */
	bool completed; /* `target`, `members` and `enumerators` have been read */
	struct ctype *target;
	ctype_member_list members;
	ctype_enumerator_list enumerators;
};

/* One file's types. A format's reader embeds this in its own state. */
struct ctype_source {
	/*
	 * Finds a type by its name in C, with or without "struct". Returns NULL if there is none.
	 */
	struct ctype *(*find)(struct ctype_source *source, const char *name);
	/* Offers the name of each type to a suggestion. */
	void (*offer_names)(struct ctype_source *source, struct suggestion *suggestion);
	/* Fills in `target`, `members` or `enumerators`. */
	void (*complete)(struct ctype *type);
	void (*destroy)(struct ctype_source *source);
};

/* Destroys a struct ctype_source. The argument is untyped so that this is a GDestroyNotify. */
void ctype_source_destroy(void *source);

/* The signed 64-bit integer, which is also what a script's numbers are. */
struct ctype *ctype_long(void);
/* An integer type of `size` bytes. For any size but 1, 2, 4 or 8, its kind is CTYPE_OTHER. */
struct ctype *ctype_integer(struct arena *arena, uint64_t size, bool is_signed);
/* Makes a pointer to `target` or an array of it, as `kind` says, of `size` bytes in all. */
struct ctype *ctype_derive(struct arena *arena, enum ctype_kind kind, struct ctype *target,
			   uint64_t size);
/*
 * gcc's spelling of an integer type, such as "long unsigned int". Any other name is returned as it
 * is.
 */
const char *ctype_compiler_spelling(const char *name);

/* A record's own members. A base class is an anonymous member. */
ctype_member_list ctype_members(struct ctype *record);
/* An enum's enumerators, in the order of the source. Any other type has none. */
ctype_enumerator_list ctype_enumerators(struct ctype *type);
/* What a pointer points to, or an array holds. */
struct ctype *ctype_target(struct ctype *type);

/*
 * Finds a member by name, also inside anonymous members. Its offset is from the start of `record`.
 */
bool ctype_find_member(struct ctype *record, const char *name, struct ctype_member *found);
/* The hint for a member that a record lacks: a near name, or else the names that it has. */
const char *ctype_member_hint(struct arena *arena, struct ctype *record, const char *name);
