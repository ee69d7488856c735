/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers by their DWARF numbers, from the System V ABI for x86-64. */
#pragma once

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
	X86_64_R10,
	X86_64_R11,
	X86_64_R12,
	X86_64_R13,
	X86_64_R14,
	X86_64_R15,
	X86_64_RIP, /* also the return address column of call frame information */
	X86_64_REGISTER_COUNT,
};

enum {
	X86_64_XMM0 = 17,
	X86_64_VECTOR_COUNT = 16, /* without those that AVX-512 adds */
	X86_64_VECTOR_ARGUMENT_COUNT = 8,
};

/* The registers of a function's integer arguments, in order, for an array's initializer. */
#define X86_64_ARGUMENT_REGISTERS \
	X86_64_RDI, X86_64_RSI, X86_64_RDX, X86_64_RCX, X86_64_R8, X86_64_R9
