/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a program's instructions say about where its functions can be probed. */
#pragma once

#include "lib/elf/binary.h"

typedef LIST(uint64_t) address_list;

/* The ways in which a call of a function can return. */
struct function_exits {
	address_list own; /* the ret instructions of the code that holds its entry */
	address_list shared; /* those of the code that it jumps to: cold parts and tail calls */
	/* It may also return from code that is not known, as after a jump through a pointer. */
	bool is_open;
	bool is_tail_recursive; /* a function that it jumps to may jump back to its entry */
	bool may_be_tail_recursive; /* it jumps through a pointer, which may lead back to its entry
				     */
};

struct function_exits code_find_exits(struct binary *binary, uint64_t entry);

/* False where the top of the stack is no return address, as at a program's or a thread's start. */
bool code_is_entered_by_call(struct binary *binary, uint64_t entry);

/*
 * Where a uprobe that is meant for the address can go, or 0 if nowhere. That is the address itself,
 * unless the kernel cannot probe the instruction there, or Go would run it twice in one call. Then
 * it is a following one, if a handler would see the same from it.
 */
uint64_t code_place_uprobe(struct binary *binary, uint64_t address);
