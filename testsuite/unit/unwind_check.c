// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * unwind-check compare FILE: the rules at every byte of the file's code must be libdw's.
 * unwind-check fuzz FILE: walks wild stacks with its frame data damaged. It is built with
 * sanitizers.
 */
#include "lib/elf/functions.h"
#include "lib/unwind/unwind_table.h"
#include "runtime/kernel/unwind/walk.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	ROUNDS = 2000,
	ROUNDS_BETWEEN_REPAIRS = 20,
	WALKS = 500,
	STACK_WORDS = 512,
	STACK_START = 0x7000000,
	MOST_FRAMES = 64,
};

static struct eh_frame data;
static uint64_t stack[STACK_WORDS];

static void load(struct binary *binary)
{
	GBytes *description =
		unwind_table_build(binary, binary->path, SPILE_NEEDS_FRAME_DATA, 0, NULL);
	const struct spile_image_header *header = g_bytes_get_data(description, NULL);
	const size_t table_size = header->function_count * sizeof(*data.index);

	g_free((void *)data.index);
	g_free((void *)data.bytes);
	/* In blocks of their own, so that a read past either is caught. */
	data = (struct eh_frame){ g_memdup2(header + 1, table_size),
				  g_memdup2((const char *)(header + 1) + table_size,
					    header->frame_size),
				  header->function_count, header->frame_size };
	g_bytes_unref(description);
}

static bool frames_agree(Dwarf_Frame *frame, const struct cfi_row *row)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return false;
	if (ops[0].atom != DW_OP_bregx)
		return row->cfa_register == CFA_BY_EXPRESSION &&
		       data.bytes[row->cfa_operand + 1] == ops[0].atom;
	return row->cfa_register == ops[0].number && row->cfa_operand == (int64_t)ops[0].number2;
}

/* Where the data says nothing, libdw has the ABI's defaults, so "same" and "undefined" are told
 * apart only for the return address. */
static bool registers_agree(Dwarf_Frame *frame, const struct cfi_row *row, int number)
{
	const enum register_rule kind = row->rules[number];
	const int32_t value = row->operands[number];
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return false;
	if (!count)
		return kind == RULE_UNDEFINED ?
			       ops != NULL :
			       kind == RULE_SAME_VALUE && number != ARCH_DWARF_RETURN_ADDRESS;
	if (ops[0].atom == DW_OP_regx)
		return kind == RULE_REGISTER && value == (int64_t)ops[0].number;

	const bool is_value = ops[count - 1].atom == DW_OP_stack_value;

	if (ops != room)
		return kind == (is_value ? RULE_VAL_EXPRESSION : RULE_EXPRESSION) &&
		       data.bytes[value + 1] == ops[1].atom;

	const int64_t offset =
		count > 1 && ops[1].atom == DW_OP_plus_uconst ? (int64_t)ops[1].number : 0;

	if (number == ARCH_DWARF_SP && is_value && !offset && kind == RULE_SAME_VALUE)
		return true;
	return kind == (is_value ? RULE_VAL_OFFSET : RULE_OFFSET) && value == offset;
}

static bool agrees(Dwarf_Frame *frame, uint32_t offset)
{
	int32_t budget = INT32_MAX;
	struct cfi_row row;
	const enum cfi_result result = spile_find_cfi_row(&data, offset, &row, &budget);
	bool is_signal = false;

	if (!frame || result != CFI_FOUND)
		return !frame && result == CFI_MISSING;
	dwarf_frame_info(frame, NULL, NULL, &is_signal);
	for (int number = 0; number < ARCH_DWARF_REGISTERS; number++)
		if (!registers_agree(frame, &row, number))
			return false;
	return frames_agree(frame, &row) && is_signal == row.is_signal_frame;
}

static int compare(struct binary *binary)
{
	Dwarf_CFI *theirs = dwarf_getcfi_elf(binary->elf);
	uint64_t places = 0, differences = 0;

	LIST_FOR_EACH(segment, binary->segments) {
		for (uint64_t at = 0; at < segment.size; at++) {
			Dwarf_Frame *frame = NULL;

			places += !dwarf_cfi_addrframe(theirs, segment.address + at, &frame);
			if (!agrees(frame, (uint32_t)(segment.offset + at)) && differences++ < 10)
				printf("they differ at %#lx\n", segment.address + at);
			free(frame);
		}
	}
	printf("%u functions, %lu places, %lu differences\n", data.index_count, places,
	       differences);
	return differences > 0;
}

static bool read_stack(uint64_t address, uint64_t *word)
{
	if (address - STACK_START > sizeof(stack) - sizeof(*word))
		return false;
	memcpy(word, (char *)stack + (address - STACK_START), sizeof(*word));
	return true;
}

static uint64_t wild_word(void)
{
	const uint64_t choice = (uint64_t)random();

	if (choice % 16 < 12)
		return data.index[choice / 16 % data.index_count].start + (uint64_t)random() % 64;
	return choice % 16 < 15 ? STACK_START + (uint64_t)random() % STACK_WORDS * 8 :
				  choice << 33 ^ (uint64_t)random();
}

static void damage(void *bytes, size_t size, size_t count)
{
	while (count--)
		((uint8_t *)bytes)[(size_t)random() % size] =
			(uint8_t)(random() % 2 ? random() : random() % 0x30);
}

static int fuzz(struct binary *binary)
{
	static struct row_cache cache;
	static struct spile_frame frames[MOST_FRAMES];
	const struct image_slot image = { .eh_frame = &data, .number = 1 };
	const struct mapping mapping = { 1, STACK_START, 0, &image };
	uint64_t endings[SPILE_STACK_ENDINGS] = { 0 }, frame_count = 0;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t address;

		if (round % ROUNDS_BETWEEN_REPAIRS == 0)
			load(binary);
		memset(&cache, 0, sizeof(cache));
		for (int i = 0; i < STACK_WORDS; i++)
			stack[i] = wild_word();
		for (int i = 0; i < WALKS; i++) {
			struct walk walk = { .known = ALL_REGISTERS,
					     .is_exact = true,
					     .mappings = &mapping,
					     .mapping_count = 1,
					     .cache = &cache,
					     .read = read_stack };

			for (int number = 0; number < ARCH_DWARF_REGISTERS; number++)
				walk.registers[number] = wild_word();
			walk.registers[ARCH_DWARF_SP] =
				STACK_START + (uint64_t)random() % STACK_WORDS * 8;
			frame_count += spile_walk(&walk, frames, MOST_FRAMES);
			endings[walk.ending]++;
		}
		for (uint32_t at = 0, fde;
		     spile_next_fde(&data, 0, ARCH_DWARF_RETURN_ADDRESS, &at, &fde, &address);)
			;
		/* The first entries are shared by all, and are mostly spared. */
		damage((uint8_t *)data.bytes + (round % 16 ? 512 : 0), data.size - 512,
		       data.size / 300);
		damage((void *)data.index, data.index_count * sizeof(*data.index), 5);
	}
	printf("%lu frames; whole %lu, deep %lu, no rule %lu, unreadable %lu, bad %lu\n",
	       frame_count, endings[SPILE_STACK_WHOLE], endings[SPILE_STACK_TOO_DEEP],
	       endings[SPILE_STACK_NO_RULE], endings[SPILE_STACK_UNREADABLE],
	       endings[SPILE_STACK_BAD_DATA]);
	return 0;
}

int main(int argc, char **argv)
{
	struct binary *binary = argc == 3 ? binary_set_add(binary_set_create(arena_create()),
							   BINARY_USER, argv[2], argv[2]) :
					    NULL;

	if (!binary || !binary_open(binary, NULL))
		return 2;
	load(binary);
	return !strcmp(argv[1], "fuzz") ? fuzz(binary) : compare(binary);
}
