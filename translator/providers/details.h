/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a provider hands a struct of runtime/common/probes.h to emit/.
 *
 * The provider fills in the very struct that the runtime reads, so the C compiler checks its names
 * and types. A "layout" goes with the struct, from which emit/details.c writes it as C:
 *
 *	DEFINE_LAYOUT(spile_timer_details, interval, spread);
 *	...
 *	site->details = DETAILS(arena, spile_timer_details, .interval = 1000000);
 *
 * DEFINE_LAYOUT() takes only the members' names, and asks the compiler for the rest. It does not
 * compile if a member is misspelt, is left out, or has a type that MEMBER_KIND() does not list.
 */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/probes.h"

enum member_kind {
	MEMBER_SIGNED,
	MEMBER_UNSIGNED, /* a bool or an enum too */
	MEMBER_STRING,
	MEMBER_OFFSETS, /* a struct spile_offsets */
	MEMBER_STRUCT,
	MEMBER_POINTER, /* to a struct, or NULL */
};

struct layout_member {
	const char *name;
	size_t offset, size;
	enum member_kind kind;
	const struct layout *layout; /* of the struct that the member is or points to, or NULL */
};

struct layout {
	const char *tag;
	const struct layout_member *members; /* the last has no name */
};

/* A struct and its layout. Both are NULL where there are no details. */
struct details {
	const struct layout *layout;
	const void *value;
};

/* The layouts of the structs that stand inside others. */
extern const struct layout spile_address_layout, spile_watch_layout, spile_return_details_layout;
extern const struct layout spile_semaphore_details_layout, spile_repeat_details_layout;

/* Makes the details that a `struct tag` with these initializers holds. */
#define DETAILS(arena, tag, ...)          \
	((struct details){ &tag##_layout, \
			   arena_copy(arena, &(struct tag){ __VA_ARGS__ }, sizeof(struct tag)) })

/* clang-format off */

/* Defines tag_layout. The function is never called: it is there to fail if a name is missing. */
#define DEFINE_LAYOUT(tag, ...) \
	_Pragma("GCC diagnostic push") \
	_Pragma("GCC diagnostic error \"-Wmissing-field-initializers\"") \
	G_GNUC_UNUSED static struct tag tag##_is_complete(const struct tag *value) \
	{ \
		return (struct tag){ EACH_MEMBER(MEMBER_VALUE, value, __VA_ARGS__) }; \
	} \
	_Pragma("GCC diagnostic pop") \
	const struct layout tag##_layout = { #tag, (const struct layout_member[]){ \
		EACH_MEMBER(LAYOUT_MEMBER, tag, __VA_ARGS__), { 0 } } }

#define MEMBER_VALUE(value, name) (value)->name
#define MEMBER_OF(tag, name) (((struct tag *)NULL)->name)

#define MEMBER_KIND(member) _Generic(member, \
	int32_t: MEMBER_SIGNED, int64_t: MEMBER_SIGNED, \
	bool: MEMBER_UNSIGNED, uint8_t: MEMBER_UNSIGNED, uint16_t: MEMBER_UNSIGNED, \
	uint32_t: MEMBER_UNSIGNED, uint64_t: MEMBER_UNSIGNED, \
	const char *: MEMBER_STRING, \
	struct spile_offsets: MEMBER_OFFSETS, \
	struct spile_address: MEMBER_STRUCT, struct spile_watch: MEMBER_STRUCT, \
	const struct spile_semaphore_details *: MEMBER_POINTER, \
	const struct spile_repeat_details *: MEMBER_POINTER, \
	const struct spile_return_details *: MEMBER_POINTER)

#define MEMBER_LAYOUT(member) _Generic(member, \
	struct spile_address: &spile_address_layout, \
	struct spile_watch: &spile_watch_layout, \
	const struct spile_return_details *: &spile_return_details_layout, \
	const struct spile_semaphore_details *: &spile_semaphore_details_layout, \
	const struct spile_repeat_details *: &spile_repeat_details_layout, \
	default: NULL)

#define LAYOUT_MEMBER(tag, name) \
	{ #name, offsetof(struct tag, name), sizeof(__typeof__(MEMBER_OF(tag, name))), \
	  MEMBER_KIND(MEMBER_OF(tag, name)), MEMBER_LAYOUT(MEMBER_OF(tag, name)) }

/* Gives `apply(tag, name)` for each of up to eight names, with commas between. */
#define EACH_MEMBER(apply, tag, ...) \
	NINTH(__VA_ARGS__, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1) \
	(apply, tag, __VA_ARGS__)
#define NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define EACH_1(apply, tag, name) apply(tag, name)
#define EACH_2(apply, tag, name, ...) apply(tag, name), EACH_1(apply, tag, __VA_ARGS__)
#define EACH_3(apply, tag, name, ...) apply(tag, name), EACH_2(apply, tag, __VA_ARGS__)
#define EACH_4(apply, tag, name, ...) apply(tag, name), EACH_3(apply, tag, __VA_ARGS__)
#define EACH_5(apply, tag, name, ...) apply(tag, name), EACH_4(apply, tag, __VA_ARGS__)
#define EACH_6(apply, tag, name, ...) apply(tag, name), EACH_5(apply, tag, __VA_ARGS__)
#define EACH_7(apply, tag, name, ...) apply(tag, name), EACH_6(apply, tag, __VA_ARGS__)
#define EACH_8(apply, tag, name, ...) apply(tag, name), EACH_7(apply, tag, __VA_ARGS__)
/* clang-format on */
