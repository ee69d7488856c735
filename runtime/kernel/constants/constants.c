// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns a value into the names of its constants, and back. */
#include "runtime/kernel/constants/constants.h"

#include "runtime/kernel/library/string.h"
#include "runtime/kernel/constants/table.h"

#include <linux/kernel.h>
#include <linux/string.h>

#define CHOICE(set) [SPILE_ARG_##set] = { #set, spile_constants_##set },
#define BITS(set) [SPILE_ARG_##set] = { #set, spile_constants_##set },

static const struct {
	const char *name;
	const struct named_constant *constants;
} sets[SPILE_ARG_LONG] = {
#include "runtime/common/constant_sets.def"
};

/*
 * Writes the names that apply to a value, each without its first `skipped` bytes. Returns the bits
 * that they cover.
 */
static u32 write_names(struct spile_writer *writer, const struct named_constant *constant,
		       u64 value, size_t skipped)
{
	u32 named = 0;

	for (; constant && constant->mask; constant++) {
		if (named & constant->mask || (value & constant->mask) != constant->value)
			continue;
		if (named)
			spile_write_char(writer, '|');
		spile_write_text(writer, constant->name + strnlen(constant->name, skipped));
		named |= constant->mask;
	}
	return named;
}

static bool is_octal(enum spile_argument_kind kind)
{
	return kind == SPILE_ARG_OCTAL || kind == SPILE_ARG_OPEN_MODE ||
	       kind == SPILE_ARG_FILE_MODE || kind == SPILE_ARG_IPC_MODE ||
	       kind == SPILE_ARG_SHARED_MEMORY_MODE;
}

/* SystemTap shows a value of these CHOICE sets in hexadecimal, unless all of it has a name. */
static bool is_hexadecimal_choice(enum spile_argument_kind kind)
{
	return kind == SPILE_ARG_FCNTL_COMMAND || kind == SPILE_ARG_FUTEX_OPERATION ||
	       kind == SPILE_ARG_SIGNAL || kind == SPILE_ARG_WHENCE;
}

void spile_write_constant(struct spile_writer *writer, enum spile_argument_kind kind, u64 value)
{
	const struct spile_writer start = *writer;
	const u32 named = write_names(writer, sets[kind].constants, value, 0);

	/* The signed kinds are the CHOICE sets. */
	if (kind < SPILE_ARG_UINT) {
		if ((u32)value & ~named && is_hexadecimal_choice(kind)) {
			*writer = start;
			spile_write_hex(writer, (u32)value);
		} else if (!named) {
			spile_write_decimal(writer, value);
		}
		return;
	}
	value &= ~(u64)named;
	if (named && !value)
		return;
	if (named)
		spile_write_char(writer, '|');
	if (is_octal(kind))
		spile_format_number(writer, spile_plain_conversion('o', SPILE_FORMAT_ALTERNATE),
				    value);
	else
		spile_write_hex(writer, value);
}

static enum spile_argument_kind set_named(const struct spile_string *name)
{
	for (u32 kind = 0; kind < ARRAY_SIZE(sets); kind++)
		if (sets[kind].name && !strcmp(sets[kind].name, name->text))
			return kind;
	return SPILE_ARG_INT;
}

void spile_constant_text(struct spile_context *c, struct spile_string *result,
			 const struct spile_string *set, int64_t value)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_write_constant(&writer, set_named(set), value);
	string_close(result, &writer);
}

void spile_constant_names(struct spile_context *c, struct spile_string *result,
			  const struct spile_string *set, int64_t value, int64_t skipped)
{
	const enum spile_argument_kind kind = set_named(set);
	struct spile_writer writer = string_open(c, result, 0);

	/* Bits beyond the 32nd only have no names, but a choice that has them is no known one. */
	if (kind >= SPILE_ARG_UINT || value == (s32)value)
		write_names(&writer, sets[kind].constants, value, skipped);
	string_close(result, &writer);
}

int64_t spile_constant_value(struct spile_context *c, const struct spile_string *set,
			     const struct spile_string *name)
{
	for (const struct named_constant *constant = sets[set_named(set)].constants;
	     constant && constant->mask; constant++)
		if (!strcmp(constant->name, name->text))
			return constant->value;
	return -1;
}
