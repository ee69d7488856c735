/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Guarded loads and stores at kernel addresses that a script chose. ../README.md has the contracts.
 * This is part of script.h, so it includes no kernel header.
 */
#pragma once

#include "kernel_features.h"
#include "runtime/common/types.h"

/*
 * Below the range is user space. Above it are the fixmap, which holds device registers, and the
 * vsyscall page, where a fault counts as one on user memory and is not recovered from.
 */
#define SPILE_KERNEL_START 0xff00000000000000ULL
#define SPILE_KERNEL_END 0xffffffffff000000ULL

/*
 * An exception-table entry's last word says that a fault resumes at the fixup. registers.c checks
 * the entry's layout against the kernel's.
 */
#ifdef SPILE_HAS_typed_fixups
#define SPILE_FIXUP_TYPE 1 /* EX_TYPE_DEFAULT */
#define SPILE_FIXUP_WORD "%c[type]"
#else
#define SPILE_FIXUP_TYPE 0
#define SPILE_FIXUP_WORD "ex_handler_default - ."
#endif

/* `faulted` starts as 1. A fault jumps to label 2, past the instruction that clears it. */
#define SPILE_GUARDED(instruction)                     \
	"1: " instruction "\n"                         \
	"   xorl %k[faulted], %k[faulted]\n"           \
	"2:\n"                                         \
	".pushsection __ex_table, \"a\"\n"             \
	".balign 4\n"                                  \
	".long 1b - ., 2b - ., " SPILE_FIXUP_WORD "\n" \
	".popsection"

#define SPILE_GUARDED_STORE(instruction)                                                   \
	__asm__ volatile(                                                                  \
		SPILE_GUARDED(instruction)                                                 \
		: [faulted] "+r"(faulted)                                                  \
		: [address] "r"(address), [value] "r"(value), [type] "i"(SPILE_FIXUP_TYPE) \
		: "cc", "memory")

#define SPILE_GUARDED_LOAD(instruction)                                         \
	__asm__ volatile(SPILE_GUARDED(instruction)                             \
			 : [faulted] "+r"(faulted), [loaded] "=r"(loaded)       \
			 : [address] "r"(address), [type] "i"(SPILE_FIXUP_TYPE) \
			 : "cc")

static inline __attribute__((always_inline)) bool spile_is_kernel_address(uint64_t address)
{
	return address - SPILE_KERNEL_START <=
	       SPILE_KERNEL_END - SPILE_KERNEL_START - sizeof(uint64_t);
}

static inline __attribute__((always_inline)) bool spile_load(uint64_t address, uint32_t size,
							     uint64_t *value)
{
	uint32_t faulted = 1;
	uint64_t loaded;

	if (!spile_is_kernel_address(address))
		return false;
	if (size == 1)
		SPILE_GUARDED_LOAD("movzbl (%[address]), %k[loaded]");
	else if (size == 2)
		SPILE_GUARDED_LOAD("movzwl (%[address]), %k[loaded]");
	else if (size == 4)
		SPILE_GUARDED_LOAD("movl (%[address]), %k[loaded]");
	else
		SPILE_GUARDED_LOAD("movq (%[address]), %[loaded]");
	*value = loaded;
	return !faulted;
}

static inline bool spile_store_kernel(uint64_t address, uint32_t size, uint64_t value)
{
	uint32_t faulted = 1;

	if (!spile_is_kernel_address(address))
		return false;
	if (size == 1)
		SPILE_GUARDED_STORE("movb %b[value], (%[address])");
	else if (size == 2)
		SPILE_GUARDED_STORE("movw %w[value], (%[address])");
	else if (size == 4)
		SPILE_GUARDED_STORE("movl %k[value], (%[address])");
	else
		SPILE_GUARDED_STORE("movq %[value], (%[address])");
	return !faulted;
}

static inline __attribute__((always_inline)) uint64_t spile_stack_pointer(void)
{
	uint64_t pointer;

	__asm__ volatile("movq %%rsp, %0" : "=r"(pointer));
	return pointer;
}

/* With __int128, gcc would align the stack of every function that hashes a key. */
static inline __attribute__((always_inline)) uint64_t spile_folded_product(uint64_t a,
									   const uint64_t *b)
{
	uint64_t high;

	__asm__("mulq %[b]" : "+a"(a), "=d"(high) : [b] "m"(*b) : "cc");
	return a ^ high;
}
