// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a stack of 16-bit words, and then an .eh_frame. */
#include "runtime/kernel/unwind/walk.h"
#include "testsuite/fuzz/targets.h"

#include <string.h>

enum {
	STACK_WORDS = 64,
	STACK_START = 0x7000000,
	MOST_FRAMES = 32,
	MOST_FUNCTIONS = 64,
};

static uint16_t choices[STACK_WORDS];
static struct spile_function_entry functions[MOST_FUNCTIONS];
static uint32_t function_count;

/* A word stands for an address: mostly one in a function, and otherwise one on the stack. */
static uint64_t word_at(uint64_t index)
{
	const uint16_t choice = choices[index % STACK_WORDS];

	return choice & 3 ?
		       functions[(choice >> 2) % function_count].start + (uint64_t)(choice >> 8) :
		       STACK_START + (uint64_t)(choice >> 2) % STACK_WORDS * sizeof(uint64_t);
}

static bool read_stack(uint64_t address, uint64_t *word)
{
	*word = word_at((address - STACK_START) / sizeof(*word));
	return address - STACK_START < STACK_WORDS * sizeof(*word);
}

void fuzz_unwinder(const uint8_t *bytes, size_t size)
{
	static struct row_cache cache;
	static uint32_t number;
	struct spile_frame frames[MOST_FRAMES];
	uint64_t stack_pointers[MOST_FRAMES], address;

	if (size <= sizeof(choices))
		return;
	memcpy(choices, bytes, sizeof(choices));

	struct eh_frame data = { functions, bytes + sizeof(choices), 0,
				 (uint32_t)(size - sizeof(choices)) };

	function_count = 0;
	for (uint32_t at = 0; function_count < MOST_FUNCTIONS &&
			      spile_next_fde(&data, 0x100000, ARCH_DWARF_RETURN_ADDRESS, &at,
					     &functions[function_count].fde, &address);)
		functions[function_count++].start = (uint32_t)address % STACK_START;
	if (!function_count)
		return;
	data.index_count = function_count;

	/* Each input gets a new image, so that no cached rule of an earlier one applies. */
	const struct image_slot image = { &data, ++number & SPILE_FRAME_NUMBER, NULL };
	const struct mapping mapping = { 1, STACK_START, 0, &image };
	struct walk walk = { .known = ALL_REGISTERS,
			     .is_exact = true,
			     .mappings = &mapping,
			     .mapping_count = 1,
			     .cache = &cache,
			     .read = read_stack,
			     .is_direct = true,
			     .stack_pointers = stack_pointers };

	for (uint32_t i = 0; i < ARCH_DWARF_REGISTERS; i++)
		walk.registers[i] = word_at(STACK_WORDS - 1 - i);
	walk.registers[ARCH_DWARF_SP] = STACK_START;
	g_assert_true(spile_walk(&walk, frames, MOST_FRAMES) <= MOST_FRAMES &&
		      walk.ending < SPILE_STACK_ENDINGS);
}
