/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a program's instructions say about where its functions can be probed.
 *
 * These hooks are the one part of a processor's description that is not in its struct arch. They
 * need a disassembler, which a pointer from struct arch would bring into every program that reads
 * an ELF file. Only the translator and spile-run's helpers call them.
 */
#pragma once

#include "lib/arch/arch.h"
#include "lib/elf/sections.h"

typedef LIST(uint64_t) address_list;

/* The ways in which a call of a function can return. */
struct function_exits {
	address_list own; /* the return instructions of the code that holds the entry */
	address_list shared; /* those of the code that it jumps to: cold parts and tail calls */
	/*
	 * The call may also return from code that is not known, as after a jump through a pointer.
	 */
	bool is_open;
	bool is_tail_recursive; /* a function that it jumps to may jump back to its entry */
	/* The function jumps through a pointer, which may lead back to its entry. */
	bool may_be_tail_recursive;
};

/*
 * Finds the exits of the function that starts at `entry`. The binary must be open, here and below.
 */
struct function_exits code_find_exits(struct binary *binary, uint64_t entry);
/* False where there is no return address, as at the start of a program or of a thread. */
bool code_is_entered_by_call(struct binary *binary, uint64_t entry);

/*
 * Where a uprobe that is meant for the address can go, or 0 if nowhere. That is the address itself,
 * unless the kernel cannot probe the instruction there, or Go would run it twice in one call. Then
 * it is a following one, if a handler would see the same from it.
 */
uint64_t code_place_uprobe(struct binary *binary, uint64_t address);
/* The vector registers that change between the address and its uprobe, with a bit for each. */
uint32_t code_changed_vectors(struct binary *binary, uint64_t address);

/* Whether an instruction starts at the address, and is a no-op, as that of a USDT mark is. */
bool code_is_mark(struct binary *binary, uint64_t address);

/* A call or a jump through a slot of the GOT. A stub of the PLT has one too. */
struct got_call {
	uint64_t address; /* within the instruction that reads the slot */
	uint64_t slot;
};

typedef LIST(struct got_call) got_call_list;

/* Finds the calls through those slots whose addresses are the keys of `slots`. */
got_call_list code_find_got_calls(struct binary *binary, GHashTable *slots);

/* Describes the instruction at the start of `size` bytes of code. False if there is none. */
struct machine_instruction;
bool code_decode(struct binary *binary, const uint8_t *code, uint64_t size, uint64_t address,
		 struct machine_instruction *instruction);

/* One processor's versions of the functions above. */
struct arch_uprobes {
	const struct arch *arch;
	struct function_exits (*find_exits)(struct binary *binary, uint64_t entry);
	bool (*is_entered_by_call)(struct binary *binary, uint64_t entry);
	uint64_t (*place_uprobe)(struct binary *binary, uint64_t address);
	uint32_t (*changed_vectors)(struct binary *binary, uint64_t address);
	bool (*is_mark)(struct binary *binary, uint64_t address);
	got_call_list (*find_got_calls)(struct binary *binary, const struct section *code,
					GHashTable *slots);
	bool (*decode)(const uint8_t *code, uint64_t size, uint64_t address,
		       struct machine_instruction *instruction);
};

#define ARCH_DECLARE_UPROBES(name) extern const struct arch_uprobes name##_uprobes;
FOR_EACH_ARCH(ARCH_DECLARE_UPROBES)
