// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/emit/details.h"

#include "translator/syntax/printer.h"

#include <inttypes.h>

static uint64_t read_unsigned(const void *at, size_t size)
{
	switch (size) {
	case sizeof(uint8_t):
		return *(const uint8_t *)at;
	case sizeof(uint16_t):
		return *(const uint16_t *)at;
	case sizeof(uint32_t):
		return *(const uint32_t *)at;
	default:
		return *(const uint64_t *)at;
	}
}

static void emit_signed(int64_t number, GString *out)
{
	/* C has no literal for the least number, since it negates a positive one. */
	if (number == INT64_MIN)
		g_string_append_printf(out, "%" PRId64 " - 1", number + 1);
	else
		g_string_append_printf(out, "%" PRId64, number);
}

static void emit_offsets(const struct spile_offsets *offsets, GString *out)
{
	g_string_append(out, "{ .items = (const uint64_t[]){ ");
	for (uint32_t i = 0; i < offsets->count; i++)
		g_string_append_printf(out, "%#" PRIx64 ", ", offsets->items[i]);
	g_string_append_printf(out, "}, .count = %u }", offsets->count);
}

static bool is_zero(const struct layout_member *member, const void *at)
{
	switch (member->kind) {
	case MEMBER_SIGNED:
	case MEMBER_UNSIGNED:
		return !read_unsigned(at, member->size);
	case MEMBER_STRING:
	case MEMBER_POINTER:
		return !*(const void *const *)at;
	case MEMBER_OFFSETS:
	case MEMBER_STRUCT:
		break;
	}
	return false;
}

static void emit_member(const struct layout_member *member, const void *at, GString *out)
{
	const bool is_wide = member->size == sizeof(uint64_t);

	switch (member->kind) {
	case MEMBER_SIGNED:
		emit_signed(is_wide ? *(const int64_t *)at : *(const int32_t *)at, out);
		break;
	case MEMBER_UNSIGNED:
		g_string_append_printf(out, is_wide ? "%#" PRIx64 : "%" PRIu64,
				       read_unsigned(at, member->size));
		break;
	case MEMBER_STRING:
		print_string_literal(out, *(const char *const *)at);
		break;
	case MEMBER_OFFSETS:
		emit_offsets(at, out);
		break;
	case MEMBER_STRUCT:
		emit_details((struct details){ member->layout, at }, out);
		break;
	case MEMBER_POINTER:
		emit_details_pointer((struct details){ member->layout, *(const void *const *)at },
				     out);
		break;
	}
}

void emit_details(struct details details, GString *out)
{
	const char *separator = " .";

	g_string_append_c(out, '{');
	for (const struct layout_member *member = details.layout->members; member->name; member++) {
		const void *at = (const char *)details.value + member->offset;

		if (is_zero(member, at))
			continue;
		g_string_append(out, separator);
		g_string_append(out, member->name);
		g_string_append(out, " = ");
		emit_member(member, at, out);
		separator = ", .";
	}
	g_string_append(out, " }");
}

void emit_details_pointer(struct details details, GString *out)
{
	g_string_append_printf(out, "&(const struct %s)", details.layout->tag);
	emit_details(details, out);
}
