/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder share. lib/arch/arch.h has the contract of each hook. */
#pragma once

#include "lib/arch/arch.h"
#include "runtime/common/arch/x86_64/dwarf_registers.h"

enum {
	X86_64_WORD = 8,
	X86_64_ARGUMENT_COUNT = 6,
};

/* abi.c */
extern const uint8_t x86_64_argument_registers[X86_64_ARGUMENT_COUNT];
void x86_64_place_parameters(struct arena *arena, c_variable_list parameters, struct ctype *result,
			     enum call_convention convention);
void x86_64_place_result(struct arena *arena, struct c_variable *result,
			 enum call_convention convention);
int64_t x86_64_tls_block_offset(uint64_t size, uint64_t alignment);

/* patterns.c */
uint64_t x86_64_plt_slot_of(const uint8_t *code, uint64_t size, uint64_t address);
uint64_t x86_64_find_global_read(const uint8_t *code, uint64_t size, uint64_t address);
uint32_t x86_64_find_curg(const uint8_t *code, uint64_t size);
bool x86_64_match_long_jump(const uint8_t *code, uint32_t size, uint32_t at, int64_t *target);

/* instructions.c */
struct machine_instruction;
bool x86_64_decode(const uint8_t *code, uint64_t size, uint64_t address,
		   struct machine_instruction *instruction);

/* usdt.c */
const struct formula *x86_64_take_usdt_operand(struct binary *binary, char **text, bool *in_memory);

/* bzimage.c */
GBytes *x86_64_find_payload(GBytes *image);
