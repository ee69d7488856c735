/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes .eh_frame: at one place in the code, where the caller's registers are. */
#pragma once

#include "runtime/common/stack.h"

/* DWARF's numbers. */
enum {
	UNWIND_BP = 6,
	UNWIND_SP = 7,
	UNWIND_IP = 16,
	UNWIND_REGISTERS = 17,
	UNWIND_BY_EXPRESSION = 0xff,
};

struct frame_data {
	const struct spile_function_entry *functions;
	const uint8_t *bytes;
	uint32_t function_count, size;
};

/* An offset is from the frame's address. An expression is known by where its length is. */
enum rule_kind {
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET,
	RULE_IS_OFFSET,
	RULE_IN_REGISTER,
	RULE_AT_EXPRESSION,
	RULE_IS_EXPRESSION,
};

struct rules {
	int32_t values[UNWIND_REGISTERS];
	int32_t frame_value; /* what is added to the register, or the expression */
	uint32_t changed; /* a bit for each register whose rule is not RULE_SAME */
	uint8_t kinds[UNWIND_REGISTERS];
	uint8_t frame_register; /* or UNWIND_BY_EXPRESSION */
	bool is_signal; /* the caller was interrupted, and made no call */
	bool is_plain; /* every rule is RULE_SAME or RULE_AT_OFFSET */
};

enum rules_result {
	RULES_FOUND,
	RULES_MISSING,
	RULES_BAD
};

/* Each instruction is taken off `budget`, and the result is RULES_BAD once that is spent. */
enum rules_result spile_decode_rules(const struct frame_data *data, uint32_t offset,
				     struct rules *rules, int32_t *budget);

/*
 * Goes through data that has no table of functions yet, from `*at` on. Gives where the next
 * function's description is, and its address if the data is at `data_address`. Returns false at the
 * end.
 */
bool spile_next_function(const struct frame_data *data, uint64_t data_address, uint32_t *at,
			 uint32_t *description, uint64_t *address);
