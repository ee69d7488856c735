// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decodes the symbol table that the kernel carries in its own .rodata. A bootable image has no ELF
 * symbols and Debian's System.map is a stub, so without a debug package this is the only list of a
 * kernel that is not running.
 *
 * The kernel's scripts/kallsyms.c writes these arrays, named kallsyms_*, each aligned:
 *
 *   [offsets, relative_base,] num_syms, names, markers, ..., token_table, token_index
 *   [, offsets[, relative_base]]
 *
 * - token_table holds 256 NUL-terminated strings, and token_index where each of them starts.
 * - names holds, for each symbol, a length and that many token numbers. The tokens spell the
 *   symbol's type letter and then its name.
 * - markers holds where every 256th name starts.
 * - offsets holds 32 bits for each symbol, in the order of their addresses. It comes first in older
 *   kernels and last in newer ones, and struct addressing has the three ways to read it. From
 *   kernel commit a081b5789255 on there is no relative_base: each offset counts from its own place,
 *   and the arrays are aligned to four bytes and not eight.
 *
 * Nothing says where the arrays are, so they are found by their contents:
 *
 * 1. The tokens for the ten digits always stand for themselves, which gives token_table away.
 *    token_index must agree with it.
 * 2. num_syms is the nearest number below that for which the names fit and the first two markers
 *    agree.
 * 3. The offsets are then next to what has been found.
 *
 * A layout that is not understood must give no symbols, and never wrong ones. So the result counts
 * only if the addresses ascend and _stext is at the start of .text. Every read is bounded by
 * .rodata.
 */
#include "lib/kernel/kallsyms.h"

#include "lib/base/files.h"

#include <string.h>

enum {
	TOKENS = 256,
	NAMES_PER_MARKER = 256,
	FEWEST_SYMBOLS = 1000,
	MOST_SYMBOLS = 4000000,
	LONGEST_NAME = 1024,
};

/* What has been found so far. Each size_t but the first two is an offset in .rodata. */
struct table {
	const uint8_t *bytes;
	size_t size;
	size_t alignment;
	const char *tokens[TOKENS];
	size_t tokens_start, index_end; /* the start of token_table, and the end of token_index */
	size_t names;
	uint64_t count; /* num_syms */
};

static size_t aligned(const struct table *table, size_t offset)
{
	return (offset + table->alignment - 1) / table->alignment * table->alignment;
}

/* Reads a number of `size` bytes. Beyond the end of .rodata it gives 0. */
static uint64_t number_at(const struct table *table, size_t offset, size_t size)
{
	uint64_t number = 0;

	if (offset < table->size && size <= table->size - offset)
		memcpy(&number, table->bytes + offset, size);
	return number;
}

/* Reads token_table, if `digits` is indeed where its token for '0' is. */
static bool read_tokens(struct table *table, size_t digits)
{
	size_t index = digits;

	for (uint32_t token = '0'; token < TOKENS && index < table->size; token++)
		index += strnlen((const char *)table->bytes + index, table->size - index) + 1;
	index = aligned(table, index);
	table->tokens_start =
		digits - number_at(table, index + '0' * sizeof(uint16_t), sizeof(uint16_t));
	table->index_end = index + TOKENS * sizeof(uint16_t);
	if (table->index_end > table->size || table->tokens_start > digits)
		return false;
	for (size_t token = 0, at = table->tokens_start; token < TOKENS; token++) {
		if (at >= index ||
		    table->tokens_start + number_at(table, index + token * sizeof(uint16_t),
						    sizeof(uint16_t)) !=
			    at)
			return false;
		table->tokens[token] = (const char *)table->bytes + at;
		at += strnlen(table->tokens[token], index - at) + 1;
	}
	return true;
}

static bool find_tokens(struct table *table)
{
	static const char digits[] = "0\0"
				     "1\0"
				     "2\0"
				     "3\0"
				     "4\0"
				     "5\0"
				     "6\0"
				     "7\0"
				     "8\0"
				     "9";
	const uint8_t *end = table->bytes + table->size;

	for (const uint8_t *at = table->bytes;
	     (at = memmem(at, (size_t)(end - at), digits, sizeof(digits))); at++)
		if (read_tokens(table, (size_t)(at - table->bytes)))
			return true;
	return false;
}

/* Reads a name's length and steps over it. A length from 128 up takes two bytes, as in ULEB128. */
static size_t take_length(const struct table *table, size_t *at)
{
	const size_t first = number_at(table, (*at)++, 1);

	return first < 0x80 ? first : (first & 0x7f) | number_at(table, (*at)++, 1) << 7;
}

/* Whether `count` names end before token_table, and are followed by markers that match them. */
static bool names_fit(const struct table *table)
{
	size_t at = table->names, second_marker = 0;

	for (uint64_t i = 0; i < table->count; i++) {
		second_marker = i == NAMES_PER_MARKER ? at - table->names : second_marker;

		const size_t length = take_length(table, &at);

		at += length;
		if (!length || at > table->tokens_start)
			return false;
	}
	return number_at(table, aligned(table, at), sizeof(uint64_t)) == (uint64_t)second_marker
										 << 32;
}

static bool find_names(struct table *table)
{
	const size_t step = table->alignment;

	for (table->names = table->tokens_start / step * step; table->names >= step;
	     table->names -= step) {
		table->count = number_at(table, table->names - step, step);
		if (table->count >= FEWEST_SYMBOLS && table->count <= MOST_SYMBOLS &&
		    names_fit(table))
			return true;
	}
	return false;
}

static struct symbol make_symbol(char type, const char *name, uint64_t address)
{
	return (struct symbol){ name, address, .is_code = strchr("tTwW", type),
				.is_global = g_ascii_isupper(type) };
}

static const char *expand_name(struct arena *arena, const struct table *table, size_t *at)
{
	char name[LONGEST_NAME];
	size_t used = 0;

	for (size_t length = take_length(table, at); length--;)
		for (const char *letter = table->tokens[table->bytes[(*at)++]];
		     *letter && used < sizeof(name); letter++)
			name[used++] = *letter;
	return used ? arena_strndup(arena, name, used) : "?";
}

/* How an offset becomes an address. */
struct addressing {
	size_t offsets; /* where the array is in .rodata */
	uint64_t base;
	enum {
		FROM_BASE, /* the offset is added to relative_base */
		/*
		 * With CONFIG_KALLSYMS_ABSOLUTE_PERCPU, a negative offset means relative_base - 1 -
		 * offset, and any other is a per-CPU address as it stands.
		 */
		DOWN_FROM_BASE,
		FROM_OWN_PLACE, /* the offset is added to its own address */
	} kind;
};

static int64_t offset_of(const struct table *table, size_t offsets, size_t symbol)
{
	return (int32_t)number_at(table, offsets + symbol * sizeof(int32_t), sizeof(int32_t));
}

/* `address` is that of .rodata. */
static struct addressing find_addressing(const struct table *table, const struct arch *arch,
					 uint64_t address)
{
	const size_t offsets_size = aligned(table, table->count * sizeof(int32_t)),
		     early_base = table->names - 2 * table->alignment;
	const bool comes_first =
		table->alignment == sizeof(uint64_t) &&
		number_at(table, early_base, sizeof(uint64_t)) >= arch->kernel.lowest_address &&
		table->names > offsets_size;
	const size_t offsets =
		comes_first ? early_base - offsets_size : aligned(table, table->index_end);
	const uint64_t base = number_at(table, offsets + offsets_size, sizeof(uint64_t));

	/* A true relative_base is the start of the code, which is at most 2 GB below .rodata. */
	if (table->alignment != sizeof(uint64_t) || base > address || address - base > INT32_MAX)
		return (struct addressing){ offsets, address + offsets, FROM_OWN_PLACE };
	return (struct addressing){ offsets, base,
				    offset_of(table, offsets, table->count - 1) < 0 ?
					    DOWN_FROM_BASE :
					    FROM_BASE };
}

static uint64_t address_of(const struct table *table, struct addressing addressing, size_t symbol)
{
	const int64_t offset = offset_of(table, addressing.offsets, symbol);

	if (addressing.kind == DOWN_FROM_BASE)
		return offset < 0 ? addressing.base - 1 - (uint64_t)offset : (uint64_t)offset;
	return addressing.base + (uint64_t)offset +
	       (addressing.kind == FROM_OWN_PLACE ? symbol * sizeof(int32_t) : 0);
}

static bool is_believable(symbol_list symbols, uint64_t text_address)
{
	bool starts_right = false;

	for (uint32_t i = 0; i < symbols.count; i++) {
		if (i && symbols.items[i].address < symbols.items[i - 1].address)
			return false;
		starts_right |= symbols.items[i].address == text_address &&
				!strcmp(symbols.items[i].name, "_stext");
	}
	return starts_right;
}

symbol_list kallsyms_decode(struct arena *arena, const struct arch *arch,
			    const struct section *rodata, uint64_t text_address)
{
	for (size_t alignment = sizeof(uint64_t); alignment >= sizeof(uint32_t); alignment /= 2) {
		struct table table = { .bytes = rodata->bytes,
				       .size = rodata->size,
				       .alignment = alignment };
		symbol_list symbols = { 0 };

		if (!find_tokens(&table) || !find_names(&table))
			continue;

		const struct addressing addressing = find_addressing(&table, arch, rodata->address);

		for (size_t i = 0, at = table.names; i < table.count; i++) {
			const char *name = expand_name(arena, &table, &at);

			LIST_APPEND(
				arena, symbols,
				make_symbol(name[0], name + 1, address_of(&table, addressing, i)));
		}
		if (is_believable(symbols, text_address))
			return symbols;
	}
	return (symbol_list){ 0 };
}

symbol_list kallsyms_read_running(struct arena *arena, const struct arch *arch,
				  uint64_t text_address)
{
	g_autofree char *text = file_read_trimmed("/proc/kallsyms");
	symbol_list symbols = { 0 };
	uint64_t slide = 0;

	/* The modules' symbols come last, each with a tab. */
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && !strchr(line, '\t');) {
		const uint64_t address = g_ascii_strtoull(line, &line, 16);

		if (address && strlen(line) > strlen(" T "))
			LIST_APPEND(arena, symbols,
				    make_symbol(line[1], arena_strdup(arena, line + strlen(" T ")),
						address));
	}
	LIST_FOR_EACH(symbol, symbols)
		if (text_address && !strcmp(symbol.name, "_stext"))
			slide = symbol.address - text_address;
	for (uint32_t i = 0; i < symbols.count; i++)
		if (symbols.items[i].address >= arch->kernel.lowest_address)
			symbols.items[i].address -= slide;
	return symbols;
}
