// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * unwind-check compare FILE: the rules at every byte of the file's code must be libdw's.
 * unwind-check fuzz FILE: walks wild stacks with its frame data damaged. Some are walked again with
 * the fast path, which must change nothing. It is built with sanitizers.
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
	WALKS_BETWEEN_COMPARISONS = 4,
	STACK_WORDS = 512,
	STACK_START = 0x7000000,
	MOST_FRAMES = 64,
	GAP = 1000,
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

static bool registers_are_equal(const struct walk *left, const struct walk *right)
{
	for (arch_register_set set = left->known; set; set &= set - 1)
		if (left->registers[lowest_register(set)] != right->registers[lowest_register(set)])
			return false;
	return left->known == right->known && !((left->in_memory ^ right->in_memory) & left->known);
}

/*
 * Repeats a walk from `start` with the fast path, and exits if it differs from the `plain` one.
 * Returns how many steps the fast path can take from the first frame.
 */
static uint32_t compare_fast_walk(struct walk start, const struct walk *plain,
				  const struct spile_frame *plain_frames, uint32_t count)
{
	struct spile_frame frames[MOST_FRAMES];
	uint64_t stack_pointers[MOST_FRAMES] = { 0 };

	start.is_direct = true;
	start.stack_pointers = stack_pointers;

	struct walk fast = start;
	const uint32_t fast_count = spile_walk(&fast, frames, MOST_FRAMES);

	/* How far the budget lasts depends on what is cached. */
	if (!count || plain->budget <= 0 || fast.budget <= 0)
		return 0;
	/* The fast path has no need of the registers of the outermost frame. */
	if (fast_count != count || fast.ending != plain->ending ||
	    memcmp(frames, plain_frames, count * sizeof(*frames)) != 0 ||
	    memcmp(stack_pointers, plain->stack_pointers, count * sizeof(*stack_pointers)) != 0 ||
	    (fast.ending != SPILE_STACK_WHOLE && !registers_are_equal(&fast, plain))) {
		fprintf(stderr, "the fast path differs: %u frames and ending %d, not %u and %d\n",
			fast_count, fast.ending, count, plain->ending);
		exit(1);
	}

	const struct mapping *mapping =
		spile_find_mapping(start.mappings, start.mapping_count, frames[0].address);

	return mapping ? spile_follow_short_rules(&start, &mapping, frames, 0, MOST_FRAMES) : 0;
}

static int fuzz(struct binary *binary)
{
	static struct row_cache cache;
	static struct spile_frame frames[MOST_FRAMES];
	const struct image_slot images[] = { { &data, 1, NULL }, { &data, 2, NULL } };
	/* The file's code is cut into two images, with a gap between them. */
	const uint64_t middle = data.index[data.index_count / 2].start;
	const struct mapping mappings[] = { { 1, middle, 0, &images[0] },
					    { middle + GAP, STACK_START, 0, &images[1] } };
	uint64_t endings[SPILE_STACK_ENDINGS] = { 0 }, frame_count = 0, fast_steps = 0;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t address;

		if (round % ROUNDS_BETWEEN_REPAIRS == 0)
			load(binary);
		memset(&cache, 0, sizeof(cache));
		for (int i = 0; i < STACK_WORDS; i++)
			stack[i] = wild_word();
		for (int i = 0; i < WALKS; i++) {
			uint64_t stack_pointers[MOST_FRAMES] = { 0 };
			struct walk walk = { .known = ALL_REGISTERS,
					     .is_exact = true,
					     .mappings = mappings,
					     .mapping_count = 2,
					     .cache = &cache,
					     .read = read_stack,
					     .stack_pointers = stack_pointers };

			for (int number = 0; number < ARCH_DWARF_REGISTERS; number++)
				walk.registers[number] = wild_word();
			walk.registers[ARCH_DWARF_SP] =
				STACK_START + (uint64_t)random() % STACK_WORDS * 8;

			const struct walk start = walk;
			const uint32_t count = spile_walk(&walk, frames, MOST_FRAMES);

			if (i % WALKS_BETWEEN_COMPARISONS == 0)
				fast_steps += compare_fast_walk(start, &walk, frames, count);
			frame_count += count;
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
	printf("%lu frames, %lu fast steps; whole %lu, deep %lu, no rule %lu, unreadable %lu, bad %lu\n",
	       frame_count, fast_steps, endings[SPILE_STACK_WHOLE], endings[SPILE_STACK_TOO_DEEP],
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
