/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder share. lib/arch/arch.h has the contract of each hook. */
#pragma once

#include "lib/arch/arch.h"

/* DWARF's numbers, from the psABI. */
enum x86_64_register {
	X86_64_RAX,
	X86_64_RDX,
	X86_64_RCX,
	X86_64_RBX,
	X86_64_RSI,
	X86_64_RDI,
	X86_64_RBP,
	X86_64_RSP,
	X86_64_R8,
	X86_64_R9,
	X86_64_RIP = 16, /* the return address's column in call frame information */
	X86_64_REGISTER_COUNT,
};

enum {
	X86_64_WORD = 8,
	X86_64_ARGUMENT_REGISTERS = 6,
};

/* abi.c */
extern const uint8_t x86_64_argument_registers[X86_64_ARGUMENT_REGISTERS];
void x86_64_place_parameters(struct arena *arena, c_variable_list parameters, struct ctype *result,
			     bool is_plain_c);
void x86_64_place_result(struct arena *arena, struct c_variable *result);
int64_t x86_64_tls_block_offset(uint64_t size, uint64_t alignment);

/* patterns.c */
uint64_t x86_64_plt_slot_of(const uint8_t *code, uint64_t size, uint64_t address);
uint64_t x86_64_find_global_read(const uint8_t *code, uint64_t size, uint64_t address);
bool x86_64_match_long_jump(const uint8_t *code, uint32_t size, uint32_t at, int64_t *target);

/* usdt.c */
const struct formula *x86_64_take_usdt_operand(struct binary *binary, char **text, bool *in_memory);

/* bzimage.c */
GBytes *x86_64_find_payload(GBytes *image);
